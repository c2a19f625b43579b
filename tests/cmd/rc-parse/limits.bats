#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the tables hold commands and macros
# rc-parse on input that is huge, endless or cut short.
load ../../helper

SITES=$ROOT/tests/data/hetjob

# run_of N TEXT and numbered N FORMAT: the text so many times.
run_of() {
	lines "$@" | tr -d '\n'
}

numbered() {
	seq -f "$2" "$1"
}

bounded() (
	[[ ${RC_SANITIZED:-} ]] || ulimit -v 524288
	exec timeout 300 rc-parse "$@"
)

# Reads lines of MESSAGE@COMMAND: what the command writes is rejected with the message.
past_limits() {
	local message command
	while IFS=@ read -r message command; do
		echo "$command"
		rejects "$message" bounded < <(eval "$command" 2>/dev/null || true) # the reader may leave early
	done
}

@test "JSON past its limits is rejected" {
	past_limits <<-'EOF'
		larger than 4 MiB@printf '{"name":"'; tr '\0' a </dev/zero
		nested 64 deep@yes '{"spec":'
		more than 4096@echo "{\"gres\":{$(numbered 4096 '"g%.0f":1,')\"a\":1}}"
		more than 256 resources@echo "{\"limits\":{$(numbered 256 '"r%.0f":1,')\"cpu\":1}}"
		takes 1 to 512@echo "{\"components\":[$(run_of 512 '{"vcpus":1},'){}]}"
	EOF
}

@test "a script past its limits is rejected" {
	past_limits <<-'EOF'
		larger than 64 MiB@yes '#SBATCH -c1'
		longer than 256 KiB@lines 30000 '#SBATCH -c1'
		more than 4096 options@lines 4097 '#SBATCH -c1'
		longer than 4 MiB@echo '#!/bin/sh'; lines 5000 "#DW $(run_of 1000 x)"
		more than 512 components@lines 512 '#SBATCH hetjob'
		too large for one record@echo "#SBATCH --comment=$(run_of 200000 x)"; lines 511 '#SBATCH hetjob'
	EOF
}

@test "a submit file past its limits is rejected" {
	echo 'include : self' >self
	lines 1000 "$(run_of 10000 x)" >items
	past_limits <<-'EOF'
		larger than 64 MiB@yes queue
		more than 4096 names@numbered 4097 'request_r%.0f = 1'
		more than 20000 distinct@echo 'request_cpus = $(Process) + 1'; echo queue 20001
		more than 1024 KiB@echo 'request_cpus = 1'; lines 30 'request_cpus = $(request_cpus)$(request_cpus)'
		more than 1024 KiB@printf 'request_cpus = '; run_of 300000 '$(a:('
		in a circle@printf '%s\n' 'a = $(b)' 'b = $(a)' 'request_cpus = $(a)' queue
		more than 20 deep@echo queue; cat self
		more than 60 deep@echo queue; lines 61 'if true'
		longer than 4 MiB@echo "batch_name = $(run_of 100000 x)"; numbered 99 'a%.0f = $(batch_name)'; echo queue
		more than 192 MiB@lines 100 'queue from items'
	EOF
}

@test "a dump past its limits is rejected" {
	# shellcheck disable=SC2034 # for the table
	node='CPUTot=4 RealMemory=100 State=IDLE'
	past_limits <<-'EOF'
		longer than 4 MiB@printf 'NodeName=a '; tr '\0' a </dev/zero
		larger than 4 MiB@echo "NodeName=a $node"; yes " Comment=$(run_of 100 x)"
		more than 200000 ranges@echo "NodeName=a[1-999]b[1-999]c1 $node"
		too large for one record@yes "NodeName=a $node AvailableFeatures=$(run_of 50000 a,)" | awk '{ print $0 NR }'
		more than 4096 licenses@numbered 4097 'LicenseName=l%.0f Total=1 Used=0'
		more than 4096 resources@echo "NodeName=a $node Gres=$(numbered 4097 g%.0f:1 | paste -sd,)"
		more than 128 MiB@printf '%s\n' '%YAML 1.1' '- topology: t' '- switch: l' "nodes: $(numbered 20000 n%.0fx1 | paste -sd,)"; numbered 500 $'- switch: s%.0f\nchildren: l'; echo ...
		lacks JobState@lines 100000 $'JobId=1 JobName=a\n x'
		16 MiB@echo "Name=lua Granularity=1 AllowUsers=$(numbered 99999 u%.0f | paste -sd,)"; numbered 9999 ' AltPoolName=p%.0f TotalSpace=1'
		more than 65536 lines@printf '%s = 1\n' Name Machine State Cpus; numbered 70000 'A%.0f = 1'
		more than 4096 limits@echo "QOS=a(1) GrpTRES=$(numbered 4097 g%.0f=1 | paste -sd,)"
	EOF
}

@test "a job's long text, list or mask takes no longer than its length" {
	job=$(sed '/^$/q' "$ROOT/tests/data/queue/24.11/few.txt" | tr -d '\n')
	for word in UserId=a BurstBuffer=a; do
		echo "$job $(lines 250000 "$word" | paste -sd' ')" >list
		warns 'job 26: ' timeout 20 rc-parse list
	done
	printf '%s\n' 'JobID|User|Partition|State|ReqTRES' "1|u|p|FAILED|$(numbered 4097 gres/g%.0f=1 | paste -sd,)" >list
	warns 'more than 4096 resources' bounded list
	jq '.jobs |= [.[1] | .array_task_string = "0x" + "5" * 1100000]' "$ROOT/tests/data/queue/24.11/few.json" >list
	warns 'more tasks than Slurm allows' bounded --from=slurm-jobs list
}

@test "a submit file of twenty thousand jobs is within the limits" {
	{
		numbered 20 'line%.0f = some text of the length that such lines have'
		echo 'request_memory = $(size)'
		echo 'queue size from ('
		lines 19999 1G
		printf '%s\n' 2G ')'
	} >job.sub
	try 0 bounded job.sub
	same "$(jq .ram_per_node <<<"$out" | xargs)" "$GiB $((2 * GiB))"
	same "$err" ''
}

@test "a cluster of fifty thousand nodes and associations is within the limits" {
	{
		numbered 50000 'NodeName=n%.0f CPUTot=4 RealMemory=100 State=IDLE Owner=N/A Partitions=p'
		echo 'PartitionName=p Nodes=n[1-50000] State=UP MaxMemPerNode=UNLIMITED'
		echo 'Account|User'
		numbered 50000 'lab|user%.0f'
	} >dump
	try 0 bounded dump
	same "$(jq -c '[.nodes[].names, (.associations | length)]' <<<"$out")" '["n[1-50000]",50000]'
	same "$err" ''
}

@test "a dump may be larger than a script" {
	job="JobId=1 JobName=a UserId=a JobState=PENDING Partition=p NumCPUs=2 Comment=$(run_of 7000 x)"
	try 0 bounded < <(lines 10000 "$job")
	same "$(jq -c '.jobs[] | [.count, .cpus]' <<<"$out")" '[10000,20000]'
}

@test "the variables of many #PBS -v lines add up" {
	script '#PBS -v a' '#PBS -N x' '#PBS -v b' "$(lines 4000 "#PBS -v $(run_of 50 c)")"
	try 0 bounded --from=sbatch job.sh
	same "$(jq -r '.extra.sbatch[]' <<<"$out")" "--export=a,b$(run_of 4000 ",$(run_of 50 c)")"
}

# cuts STEP FILE [OTHER...]: wherever the file is cut, the result is the same or there is a message.
cuts() {
	local size whole part
	whole=$(rc-parse "${@:2}")
	[[ $whole ]]
	for ((size = $(wc -c <"$2") - 1; size > 0; size -= $1)); do
		head -c "$size" "$2" >part
		if part=$(rc-parse "${@:3}" part 2>messages); then
			[[ -s messages ]] || same "$part" "$whole" || fail "$2 cut at byte $size"
		else
			[[ $? == 2 && ! $part && -s messages ]] || fail "$2 cut at byte $size"
		fi
	done
}

@test "JSON that is cut short gives no record" {
	cuts 13 "$ROOT/man/examples/pod.json"
	cuts 13 "$ROOT/man/examples/container.json"
	rejects 'not closed' rc-parse <<<'[{"Machine":"a","Name":"a","State":"Owner","Cpus":1,"Memory":1},'
}

@test "a dump that is cut short never gives a smaller cluster in silence" {
	cuts 211 "$SITES/mixed/config.txt"
	cuts 151 "$SITES/mixed/nodes.txt" "$SITES/mixed/partitions.txt"
	cuts 53 "$SITES/mixed/partitions.txt" "$SITES/mixed/nodes.txt"
}

@test "the first node or partition that a dump lacks is named" {
	warns 'a partition has node "c03"' rc-parse "$SITES/limits/partitions.txt" \
		<(grep -v '^NodeName=c0[35] ' "$SITES/limits/oneline/nodes.txt")
	warns 'a node is in partition "gpu"' rc-parse "$SITES/limits/nodes.txt" \
		<(grep -v '^PartitionName=gpu ' "$SITES/limits/oneline/partitions.txt")
	warns 'stdin:1: warning: this record ends before its TreeWidth' rc-parse < <(head -n 100 "$SITES/limits/config.txt")
}

# bats test_tags=slow
@test "a large site's dump gives a record that the checker reads" {
	{
		echo "NodeName=x1c1n1 CPUTot=8 RealMemory=1000 State=IDLE"
		seq 60 | sed 's/.*/PartitionName=p& Default=YES Nodes=x[1-200]c[1-100]n1 State=UP/'
	} >dump
	try 0 rc-parse dump
	jq -c '.nodes[0].names = .partitions[0].nodes | .partitions[1:][].default = false' <<<"$out" >wide.json
	try 0 rc-check-hetjob --cluster=wide.json --on-doubt=refuse <<<'{"nodes":20000}'

	{ echo 'Account|User|GrpTRES' && seq 40000 | sed "s/.*/$(run_of 80 a)&||cpu=8/"; } >accounts
	rc-parse accounts >long.json
	(($(wc -c <long.json) > 4 * MiB))
	try 0 rc-check-hetjob --cluster=long.json <<<'{"nodes":1}'
}
