#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# lab: slurm-lab ../data/hetjob/ticket
load ../helper
load slurm

clean_up() {
	scancel --partition=p1
	scontrol update PartitionName=p1 MaxTime=INFINITE
	eventually is_idle
}

# submit USER ARGUMENT...: prints the job's number.
submit() {
	lab-as "$1" sbatch --parsable --chdir=/ --output=/dev/null "${@:2}"
}

audit() {
	survey >cluster.json
	scontrol -a --json show jobs | rc-parse --from=slurm-jobs 2>/dev/null |
		rc-check-hetjob --cluster=cluster.json "$@"
}

is_planned() {
	[[ $(recorded "$1" SchedNodeList) == "SchedNodeList=$2"* ]]
}

# paste_commands: runs what stands under the table in $out.
paste_commands() {
	sed -n '/^# /,$p' <<<"$out" | bash -e
}

@test "the audit finds the job that blocks a full cluster, and its command frees the job behind it" {
	filler=$(submit carol -N10 --exclusive --wrap='sleep 600')
	eventually in_state "$filler" RUNNING
	ahead=$(submit bob -N3 --wrap=true)
	blocker=$(submit alice --wrap=true -N10 : -N1)
	behind=$(submit bob -N1 -t5 --wrap=true)
	try 1 audit --format=json
	same "$(jq -c '[.id, .verdict, .blocks]' <<<"$out" | paste -s)" \
		"$(printf '%s\t%s\t%s' "[\"$ahead\",\"starts\",[]]" "[\"$blocker\",\"impossible\",[\"$behind\"]]" "[\"$behind\",\"starts\",[]]")"

	scancel "$filler"
	eventually in_state "$ahead" COMPLETED
	eventually is_planned "$blocker" 'compute[1-10]'
	in_state "$behind" PENDING
	try 1 audit --format=table
	holds "$out" "# $blocker keeps 10 nodes idle: compute[1-10]"
	paste_commands
	eventually in_state "$behind" COMPLETED

	try 1 audit --format=table
	lacks "$out" 'scontrol hold'
	scancel "$blocker"
	eventually is_idle
	gives 'No job is waiting.' audit --format=table
}

@test "only the jobs that cannot do without the blocker's nodes wait behind it" {
	blocker=$(submit alice --wrap=true -N6 : -N6)
	eventually is_planned "$blocker" 'compute[1-6]'
	large=$(submit bob -N5 --wrap=true)
	small=$(submit bob -N4 --wrap=true)
	eventually in_state "$small" COMPLETED
	try 1 audit --format=json
	same "$(jq -c 'select(.idle) | [.idle, .blocks]' <<<"$out")" "[\"compute[1-6]\",[\"$large\"]]"
}

@test "a job that stalls starts after its update, and one that was held for us after its release" {
	stalled=$(submit alice --wrap=true -N2-10 : -N1)
	held=$(submit bob --hold --comment='mine; held by rc-tools: it needs a node that is down' --wrap=true)
	own=$(submit bob --hold --wrap=true)
	eventually is_planned "$stalled" 'compute[1-10]'
	try 0 audit --format=table
	holds "$out" "scontrol update JobId=$stalled+0 ExcNodeList="
	paste_commands
	eventually in_state "$stalled" COMPLETED
	eventually in_state "$held" COMPLETED
	in_state "$own" PENDING
}

@test "a job that its partition does not allow starts after the change that is commented out" {
	scontrol update PartitionName=p1 MaxTime=60
	long=$(submit alice --time=90 --wrap=true)
	try 1 audit --format=table
	holds "$out" "#   scontrol update JobId=$long TimeLimit=60"
	sed -n 's/^#   //p' <<<"$out" | bash -e
	eventually in_state "$long" COMPLETED
}
