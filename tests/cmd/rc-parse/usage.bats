#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# rc-parse --usage.  tests/all/agree.bats holds the same bounds to a real Slurm's allocations.
load ../../helper

# usage FILTER ARGUMENT...
usage() {
	rc-parse --usage --from=sbatch-args -- "${@:2}" | jq -c ".usage | $1"
}

@test "what the request fixes has one value, and what it leaves to Slurm has two" {
	gives '[[1,64],[64,64],[1,64]]' usage '[.nodes, .cpus, .node.cpus]' -n64
	gives '[[2,2],[24,24],[12,20]]' usage '[.nodes, .cpus, .node.cpus]' -N2 -n6 -c4
	gives '[[2,4],[6,12],[3,3]]' usage '[.nodes, .cpus, .node.cpus]' -N2-4 --ntasks-per-node=3
	gives "[[1,8],[32,256],[$((128 * GiB)),$((128 * GiB))],[1,8]]" \
		usage '[.nodes, .cpus, .ram, .node.gpus]' --gpus=8 --cpus-per-gpu=4 --mem-per-gpu=16G
	gives "[[4,4],[$((32 * GiB)),$((32 * GiB))]]" usage '[.gpus, .ram]' -n8 --ntasks-per-gpu=2 --mem-per-gpu=8G
	gives '[1,1]' usage .cpus -N1 -n32 --overcommit
}

@test "whole nodes, all memory and expressions have no upper bound" {
	gives "[[1,null],[$((8 * GiB)),null]]" usage '[.cpus, .ram]' -N1 --exclusive --mem-per-cpu=8G
	gives '[0,null]' usage .ram --mem=0
	try 0 rc-parse --usage <<<'{"vcpus":{"expr":"TARGET.Cpus"}}'
	holds "$out" '"cpus":[1,null]'
}

@test "a heterogeneous job has the sums, and the fullest node of any component" {
	gives '[[3,3],[72,72],[64,64]]' usage '[.nodes, .cpus, .node.cpus]' -c64 : -N2 -c4
	rc-parse --usage --from=sbatch-args -- -c64 : -N2 -c4 >job.json
	gives '[[64,64],[8,8]]' jq -c '[.components[].usage.cpus]' job.json
}

@test "every command accepts a usage, and none believes it" {
	local lie='{"vcpus":12,"ram":1048576,"usage":{"cpus":[1,1]}}'
	gives '{"ram":1048576,"vcpus":12}' rc-parse <<<"$lie"
	gives '--cpus-per-task=12 --mem-per-cpu=1M' rc-to-sbatch <<<"$lie"
	gives $'request_cpus = 12\nrequest_memory = 1M' rc-to-classad <<<"$lie"
	try 1 rc-policy --policy="$ROOT/man/examples/policy.json" --user=bob <<<"$lie"
	try 0 rc-policy --policy=<(echo '{}') <<<"$lie"
	holds "$out" '"cpus":[12,12]'
	gives '--ntasks=2 : --ntasks=3' rc-to-sbatch <<<'{"components":[{"tasks":2,"usage":1},{"tasks":3}],"usage":[]}'
}

@test "a total that is too large is an error" {
	rejects 'ram: the total is too large' rc-parse --usage <<<'{"nodes":4,"ram_per_node":"4EiB"}'
}
