#!/usr/bin/env bats
# lab: slurm-lab ../data/hetjob/mixed
# lab: slurm-lab ../data/hetjob/smt
# lab: slurm-lab ../data/hetjob/ticket
# lab: slurm-lab ../data/hetjob/licbb
load ../helper
load ../hetjob
load slurm

# RC_REPAIRS is how many jobs to try on each cluster.  Of all of them, smt-g035 is known to fail.
@test "recorded jobs that stall in the planner start once the wrapper has repaired them" {
	survey >cluster.json
	export RC_CLUSTER=$PWD/cluster.json
	wrap sbatch
	script true
	cases "$(jq -r .cluster cluster.json)" | grep -E '^[^ ]+ stuck stalls ' >stalled
	[[ -s stalled ]]
	echo "# $(wc -l <stalled) stall" >&3
	while read -r id _ _ _ _ words <&4; do
		echo "$id $words" >last-case
		job=$(eval "sbatch --parsable -o /dev/null $words job.sh" 2>warnings)
		holds "$(<warnings)" repaired
		eventually in_state "$job" COMPLETED
		eventually is_idle
	done 4< <(head -n "${RC_REPAIRS:-2}" stalled)
}
