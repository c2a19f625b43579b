#!/usr/bin/env bats
# lab: slurm-lab clusters/busy
load ../helper
load slurm

PARTITIONS='all plain pair capped whole small sockets'

setup_file() {
	scontrol update NodeName=n3 State=DRAIN Reason='was State=IDLE CPUAlloc=3'
	scontrol update NodeName=n4 State=DOWN Reason=broken
}

# publish [OPTION]: writes glue.json from a snapshot, or from what scontrol shows with that option.
publish() {
	if (($#)); then
		for part in config nodes partitions jobs; do
			SLURM_BITSTR_LEN=0 scontrol -a "$@" show $part
		done | rc-parse
	else
		rc-snapshot slurm -
	fi | rc-glue --site=LAB --format=json >glue.json
}

# share PARTITION FILTER
share() {
	jq -r --arg queue "$1" ".ComputingShare[] | select(.MappingQueue == \$queue) | $2" glue.json
}

note() {
	share "$1" '.OtherInfo[]' | sed -n "s/^$2=//p"
}

# take OPTION...: gets those CPUs at once or fails, and leaves the job's number in $job.
take() {
	job=$(salloc --no-shell --immediate "$@" 2>&1) &&
		job=$(sed -n 's/.*Granted job allocation //p' <<<"$job")
}

# later OPTION...: submits a job that waits, and keeps no other from starting.
later() {
	sbatch --quiet --begin=now+1day "$@" --wrap=true
}

give_back() {
	scancel "$job"
	eventually in_state "$job" CANCELLED
}

# queued PARTITION STATE: the number of jobs, and of their CPUs.
queued() {
	squeue -ahr -t "$2" -O Partition:80,NumCPUs,HetJobID | awk -v queue=",$1," '
		index("," $1 ",", queue) { cpus += $2; jobs += $3 == "N/A" || !seen[$3]++ }
		END { print jobs + 0, cpus + 0 }'
}

jobs_agree() {
	local queue
	for queue in $PARTITIONS; do
		same "$queue $(share "$queue" '"\(.RunningJobs) \(.UsedSlots) \(.WaitingJobs) \(.RequestedSlots) \(.SuspendedJobs)"')" \
			"$queue $(queued "$queue" R) $(queued "$queue" PD) $(queued "$queue" S | cut -d' ' -f1)"
	done
}

# cpus FIELD OPTION...: of sinfo's allocated, idle, other and total.
cpus() {
	sinfo -ahN "${@:2}" -o '%N/%C' | sort -u | awk -F/ -v field="$1" '{ sum += $(field + 1) } END { print sum + 0 }'
}

@test "a job of MaxSlotsPerJob CPUs runs, and one of a CPU more does not" {
	eventually is_idle
	publish
	jobs_agree
	for queue in $PARTITIONS; do
		most=$(share "$queue" .MaxSlotsPerJob) on_one=$(note "$queue" MaxSlotsOnOneNode)
		echo "$queue $most $on_one" >last-case
		try 1 take -p "$queue" -n $((most + 1))
		try 1 take -p "$queue" -N 1 -n $((on_one + 1))
		take -p "$queue" -n "$most"
		give_back
		take -p "$queue" -N 1 -n "$on_one"
		give_back
	done
}

@test "a busy cluster's figures are those of sinfo and squeue" {
	eventually is_idle
	take -p plain -w n2 -n 2
	scontrol suspend "$job"
	take -p plain -w n1 -n 3
	take -p pair -w big -n 4 --mem=32000
	job=$(sbatch --parsable -p capped -w ht1 -n 1 : -p all -w ht2 -n 3 --wrap='sleep 3600')
	eventually in_state "$job" RUNNING
	later -p plain -n 5 --hold
	later -p plain,pair -n 7
	later -p all -c 2 --array=1-7%2
	later -p capped --array="$(seq -s, 1 3 90),95,200-203"
	later -p all -n 2 : -p all -n 3 : -p whole -n 4
	for option in '' -o; do
		publish $option
		jobs_agree
	done

	same "$(jq '.ComputingManager[0].TotalSlots' glue.json)" $(($(cpus 1) + $(cpus 2)))
	same "$(jq '.ComputingManager[0].TotalLogicalCPUs' glue.json)" "$(cpus 4)"
	same "$(share plain .FreeSlots)" "$(cpus 2 -n 'n[1-4]')"
	# The idle CPUs of big have no memory, and every node of the exclusive partition is in use.
	same "$(share all .FreeSlots)" $(($(cpus 2) - $(cpus 2 -n big)))
	same "$(share whole .FreeSlots)" 0
	for queue in $PARTITIONS; do
		free=$(note "$queue" MaxFreeSlotsOnOneNode)
		echo "$queue $free" >last-case
		# The record does not say whose jobs are on a node, nor on which of its sockets.
		if [[ $queue == @(capped|sockets) ]]; then
			same "$free" ''
			continue
		fi
		try 1 take -p "$queue" -N 1 -n $((free + 1))
		((free > 0)) || continue
		take -p "$queue" -N 1 -n "$free"
		give_back
	done
}

# answer PARTITION OPTION...: whether its share accepts that job, and has room.
answer() {
	or_no rc-glue --query --format=json --request=<(args "${@:2}") glue.json 2>/dev/null |
		jq -r --arg queue "$1" 'select(.queue == $queue) | "\(.accepts) \(.room_now)"'
}

@test "a query says yes to a job that Slurm starts, and no to one that it refuses" {
	eventually is_idle
	take -p all -w big --mem=30000
	publish
	for words in '--tmp=500G' '--mem=2T' '-N2 -n5 --ntasks-per-node=2' '-N2 -c13' '--gpus=1'; do
		read -ra words <<<"$words"
		same "${words[*]} $(answer all "${words[@]}")" "${words[*]} false false"
		try 1 sbatch --test-only -p all "${words[@]}" --wrap=true
	done
	same "$(answer whole)" 'false false'
	same "$(answer all -c13 --mem=2001)" 'true false'
	try 1 take -p all -c13 --mem=2001
	same "$(answer all -c13 --mem=2000)" 'true true'
	take -p all -c13 --mem=2000
}

# squeue --array loses the last task of such a range.
@test "every task of an array with a step is a job" {
	eventually is_idle
	later -p plain -c 2 --array=1-20:3%2
	publish
	same "$(share plain '"\(.WaitingJobs) \(.RequestedSlots)"')" '7 14'
}

@test "a queue offers no slot that an ordinary job may be denied" {
	eventually is_idle
	publish
	try 1 take -p booked
	same "$(share booked .FreeSlots)" 0
	try 1 take -p sockets -w n1 -n 8
	same "$(share sockets '"\(.MaxSlotsPerJob) \(.FreeSlots)"')" '4 4'
}

@test "the text of a job's owner changes no figure" {
	eventually is_idle
	for text in 'a JobState=RUNNING Partition=pair NumCPUs=99' $'a\nb' $'a\n b' $'a\n\nb' \
		$'a\n\nPartitionName=forged Nodes=n1 State=UP\nNodeName=n1\n' $'a\n\nJobId=1 JobName=b'; do
		later -p plain -n 2 --job-name="$text"
		later -p plain -n 3 --comment="$text"
	done
	later -p plain -n 4
	for option in '' -o; do
		publish $option
		jobs_agree
		same "$(jq -r '.ComputingShare[].MappingQueue' glue.json | sort)" "$(sinfo -aho %R | sort)"
	done
	later -p plain --job-name='a UserId=b JobState=RUNNING Partition=pair NumCPUs=99'
	publish
	jobs_agree
}

@test "the limits of time and the serving state are the partition's" {
	publish
	same "$(share plain '"\(.MaxWallTime) \(.MaxMultiSlotWallTime) \(.DefaultWallTime)"')" '172800 172800 1800'
	same "$(share all .MaxWallTime) $(share pair .MaxWallTime)" 'null 5400'
	for state in DOWN=queueing DRAIN=draining INACTIVE=closed UP=production; do
		scontrol update PartitionName=plain State="${state%=*}"
		publish
		same "$(share plain .ServingState)" "${state#*=}"
		[[ $state == UP=* ]] || same "$(share plain .FreeSlots)" 0
	done
}
