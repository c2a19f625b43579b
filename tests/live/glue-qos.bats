#!/usr/bin/env bats
# lab: slurm-lab clusters/threads
# shellcheck disable=SC2154 # helper.bash sets out
load ../helper

take() {
	lab-as alice srun --immediate=30 --chdir=/ "$@" true
}

@test "under a QOS, a job of MaxSlotsPerJob CPUs runs on nodes with threads, and one of more does not" {
	rc-snapshot slurm - | rc-glue --site=LAB | rc-glue --query --format=json >shares
	for queue in mixed threaded; do
		read -r most on_one < <(jq -r --arg queue $queue 'select(.queue == $queue) | "\(.max_slots_per_job) \(.max_slots_on_one_node)"' shares)
		echo "$queue $most $on_one"
		take -p $queue -n "$most"
		take -p $queue -N 1 -n "$on_one"
		try 1 lab-as alice srun --immediate --chdir=/ -p $queue -n $((most + 1)) true
	done
}

@test "a partition for root is published for nobody" {
	try 1 take -p admin
	rc-snapshot slurm - | rc-glue --site=LAB >site.ldif
	try 1 rc-glue --query --request=<(args -p admin) site.ldif
	holds "$out" 'the mapping policy is NONE'
}
