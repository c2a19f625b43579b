#!/usr/bin/env bats
# lab: slurm-lab clusters/tree
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../helper
load slurm

# reserve: keeps n6 for alice, which leaves five nodes under the spine, and installs the wrapper.
reserve() {
	eventually is_idle
	scontrol delete ReservationName=class 2>/dev/null || true
	scontrol create reservation ReservationName=class Users=alice Nodes=n6 StartTime=now Duration=600
	survey >cluster.json
	export RC_CLUSTER=$PWD/cluster.json
	wrap sbatch
}

@test "a job that stalls under a tree, beside a reservation, starts after its repair" {
	reserve
	warns repaired sbatch --parsable -o /dev/null -N2 : -N5 --wrap=true
	eventually in_state "$out" COMPLETED
	same "$(recorded "$out" NodeList)" $'NodeList=n[7-8]\nNodeList=n[1-5]'
}

@test "a heterogeneous job that waits for a reservation is held, and starts once it is released" {
	reserve
	warns 'scontrol release' sbatch --parsable -o /dev/null -N6 : -N1 -w n7 --wrap=true
	holds "$err" 'reservation class'
	same "$(recorded "$out" Priority)" $'Priority=0\nPriority=0'
	scontrol delete ReservationName=class
	scontrol release "$out"
	eventually in_state "$out" COMPLETED
}

@test "a suggestion starts, and so does memory that is written per node" {
	reserve
	try 1 rc-check-hetjob --cluster=cluster.json --format=json <<<'{"nodes":7,"ram_per_node":"20Gi"}'
	jq -c .suggestion <<<"$out" >jobs.json
	rc-check-hetjob --cluster=cluster.json --fix <<<'{"vcpus":3,"ram":"15Gi"}' >>jobs.json
	rc-to-sbatch --exec -- sbatch --parsable -o /dev/null --wrap=true <jobs.json >ids
	eventually in_state "$(paste -sd , ids)" COMPLETED
	same "$(recorded "$(head -n 1 ids)" 'NumNodes|MinMemoryNode')" 'NumNodes=5 MinMemoryNode=16000M'
	same "$(recorded "$(tail -n 1 ids)" MinMemoryNode)" MinMemoryNode=15G
}
