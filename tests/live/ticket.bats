#!/usr/bin/env bats
# lab: slurm-lab ../data/hetjob/ticket
load ../helper
load slurm

@test "the wrapper refuses the job that would block the queue, and the next user's job runs" {
	survey >cluster.json
	export RC_CLUSTER=$PWD/cluster.json
	wrap sbatch
	chmod -R a+rwX .
	refuses 'need 11 nodes of partition p1, which has 10' lab-as alice sbatch -N10 : -N1 --wrap=true
	same "$(squeue -h)" ''
	job=$(lab-as bob sbatch --parsable -o /dev/null -N10 --wrap=true)
	eventually in_state "$job" COMPLETED
}
