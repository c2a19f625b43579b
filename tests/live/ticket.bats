#!/usr/bin/env bats
# lab: slurm-lab ../data/hetjob/ticket
# shellcheck disable=SC2034 # wrap reads RC_CLUSTER
load ../helper
load slurm

@test "the wrapper refuses the job that would block the queue, and the next user's job runs" {
	survey >cluster.json
	RC_CLUSTER=$PWD/cluster.json
	wrap sbatch
	chmod -R a+rwX .
	refuses 'need 11 nodes of partition p1, which has 10' lab-as alice env PATH="$PATH" RC_CLUSTER="$RC_CLUSTER" \
		sbatch -N10 : -N1 --wrap=true
	same "$(squeue -h)" ''
	job=$(lab-as bob env PATH="$PATH" RC_CLUSTER="$RC_CLUSTER" sbatch --parsable -o /dev/null -N10 --wrap=true)
	eventually in_state "$job" COMPLETED
}
