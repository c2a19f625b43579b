#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Suggestions and repairs, on a cluster that is small enough to work each one out by hand.
load ../../helper

# cluster [JQ FILTER]: four nodes of 8 CPUs, a large one, and one with GPUs that is as large.
cluster() {
	jq -c "${1:-.}" >cluster.json <<'EOF'
{"cluster":"c", "config":{"select_options":["CR_CORE_MEMORY"], "max_array_size":100},
 "nodes":[{"names":"n[1-4]", "cpus":8, "threads":2, "ram":"16Gi", "disk":0, "features":["intel"]},
	{"names":"big", "cpus":8, "ram":"64Gi", "disk":0},
	{"names":"g", "cpus":16, "ram":"64Gi", "disk":0, "gres":{"gpu":2}}],
 "partitions":[{"name":"gpu", "nodes":"g", "max_time":7200},
	{"name":"cpu", "nodes":"n[1-4]", "default":true, "max_time":3600},
	{"name":"bigmem", "nodes":"big", "max_time":3600}]}
EOF
}

check() {
	rc-check-hetjob --cluster=cluster.json --user=alice "$@"
}

# advises ADVICE ARGUMENT...: and the suggestion itself starts, and can be written.
advises() {
	args "${@:2}" | or_no check --format=json >verdict
	same "$(jq -r .advice verdict)" "$1"
	jq -c .suggestion verdict >suggestion
	holds "$(check --format=json suggestion)" '"verdict":"starts"'
	try 0 rc-to-sbatch --strict suggestion
}

@test "a partition that takes the whole job comes before a cut, and a GPU partition after one" {
	cluster
	advises 'try --partition=bigmem' --mem=40G
	advises 'try --partition=gpu' --gpus=1
	advises 'try --cpus-per-task=8' -c12
	advises 'try --partition=bigmem' -p bigmen
}

@test "a move and a small cut come before a large cut alone" {
	cluster '.nodes[1].cpus = 16'
	advises 'try --partition=bigmem --cpus-per-task=16' -c17
}

@test "an amount is cut to the most that fits" {
	cluster
	advises 'try --mem=16384M' -N2 --mem=20G
	advises 'try --time=0-01:00:00' -t 3:00:00
	advises 'try --time=0-01:00:00' -t 0
	advises 'try --nodes=4' -N9
	advises 'try --ntasks=32' -n40
	advises 'try --gres=gpu:2' -p gpu --gres=gpu:3
	advises 'try --array=10-99%5' -a 10-500%5
}

@test "a job gets more nodes for its tasks, or as many as its partition wants" {
	cluster
	advises 'try --nodes=3' -N1 -n20
	cluster '.partitions[1].min_nodes = 2'
	advises 'try --nodes=2' -N1 -C intel
}

@test "what no node has is dropped, or spelled as the cluster does" {
	cluster
	advises 'try it without --tmp' --tmp=1G
	advises 'try it without --constraint' -C 'sparc&ib'
	advises 'try --constraint=intel' -C intl
	cluster '.nodes[2].gres = {"gpu:a100": 2, "gpu:t4": 1}'
	advises 'try --gres=gpu:a100:1' -p gpu --gres=gpu:A100:1
	same "$(jq -r '.reasons[]' verdict)" 'the job needs GPUs of type A100, and partition gpu has only a100, t4'
	advises 'try --partition=gpu --gpus=t4:1' --gpus=T4:1
	advises 'try --gpus=1' -p gpu --gpus=mi250:1
}

# On 24.11 and 26.05 the first never starts, and the others do.
@test "a component that lists a closed partition first is told to leave it out" {
	local condo='.partitions += [{name: "condo", nodes: "n[1-4]", allow_groups: ["lab"]}] |
		.groups = [{name: "lab", members: ["bob"], with_primary: true}]'
	cluster "$condo"
	warns 'unknown: component 0 may not use partition condo' check < <(args -p condo,cpu : -N1)
	holds "$(args -p cpu,condo : -N1 | check --format=json)" '"verdict":"starts"'
	holds "$(args -p condo,cpu | check --format=json)" '"verdict":"starts"'
	cluster "$condo"' | .config.enforce_part_limits = "ANY"'
	holds "$(args -p condo,cpu : -N1 | check --format=json)" '"verdict":"starts"'
}

@test "changes are combined, in each component that needs them" {
	cluster
	advises 'try --partition=gpu --gpus=2 --time=0-02:00:00 without --tmp' --gpus=4 -t 1-0 --tmp=1G
	advises 'try --nodes=3 in component 0' -N4 -C intel : -N1 -C intel
	advises 'try --partition=gpu in component 0, and --cpus-per-task=8 in component 1' --gpus=1 : -c9
	advises 'try --time=0-01:00:00 in every component' -t 1-0 : -N2
}

@test "another QOS or account is one of the user's own" {
	cluster '.config.enforce = ["associations", "limits", "qos"]
		| .qos = [{name: "normal", flags: [], per_job: {node: 1}}, {name: "staff", flags: []}, {name: "wide", flags: []}]
		| .associations = [{account: "a", user: "bob", qos: ["staff"]}, {account: "b", user: "alice", default: true, qos: ["normal", "wide"]}]'
	advises 'try --qos=wide' -N2
	advises 'try --account=b' -A a
}

@test "the advice is in the message and in the refusal, unless it is not wanted" {
	cluster
	try 1 check <<<'{"nodes":9}'
	holds "$err" '; try --nodes=4'
	refuses '; try --nodes=4' rc-to-sbatch <<<"$out"
	try 1 check --no-suggest --format=json <<<'{"nodes":9}'
	same "$(jq -c keys <<<"$out")" '["placement","reasons","rejected","verdict"]'
}

@test "a job in doubt gets no suggestion, and no guess at its rejection" {
	cluster
	try 0 check --format=json <<<'{"nodes":9,"clusters":["other"]}'
	same "$(jq -c '[.verdict, .rejected, has("rejected"), has("suggestion")]' <<<"$out")" '["unknown",null,true,false]'
}

@test "a heterogeneous job that waits is held, unless --on-doubt is given" {
	cluster '.nodes[1].down = true'
	args -N1 : -p bigmem >job.json
	warns 'held: the job needs nodes that are down' check job.json
	holds "$err" 'scontrol release'
	same "$(jq .hold <<<"$out")" true
	warns 'suggestion: try --partition=cpu in component 1' check --on-doubt=pass --on-stall=refuse job.json
	same "$out" "$(<job.json)"
	try 1 check --on-doubt=refuse job.json
}

@test "--fix writes ram per node only where per CPU would be rejected or cost more" {
	cluster
	# Three CPUs take two cores, so a third more memory is charged: 20 GiB for 15, and 4 for 3.
	for gib in 15 3; do
		warns "asks for $gib GiB on each node" check --fix <<<"{\"vcpus\":3,\"ram\":$((gib * GiB))}"
		same_json "$out" "{\"vcpus\":3,\"ram_per_node\":$((gib * GiB))}"
	done
	reads '{"ram":3000000001,"vcpus":4}' check --fix <<<'{"ram":3000000001,"vcpus":4}'
	try 1 check --fix <<<'{"vcpus":3,"ram_per_cpu":"5Gi"}'
	try 1 check --fix --memory=per-cpu <<<'{"vcpus":3,"ram":"15Gi"}'
}

@test "--fix adds the tasks that sbatch wants, and drops nothing" {
	cluster
	args -p gpu --gpus-per-task=1 >job.json
	advises 'try --ntasks=1' -p gpu --gpus-per-task=1
	warns 'now has --ntasks=1' check --fix job.json
	same_json "$out" "$(jq '.tasks = 1' job.json)"
	try 1 check --fix <<<'{"disk":"1Gi"}'
}

@test "the placement and the drawing are of the job after its repair" {
	cluster '.nodes[0].names = "n[2-4]" | .nodes += [.nodes[0] | .names = "n1" | .features = ["old"]]'
	args -N1 : -C old >job.json
	try 0 check --fix --explain --format=json job.json
	same "$(jq -c '[.verdict, .placement[].nodes, .placement[1].allocated.nodes]' <<<"$out")" '["stalls","n2","n1",1]'
	lacks "$err" 'no nodes'
}

# Slurm rejects licenses on a later component, and starts the job once the first has them.
@test "licenses are moved to the first component, and not dropped" {
	cluster '.licenses = {sim: 3}'
	advises 'try --licenses=sim:3 in component 0, and no --licenses in component 1' -L sim:1 : -L sim:2
	advises 'try --licenses=sim:2 in component 0, and --cpus-per-task=8 without --licenses in component 1' \
		-N1 : -c9 -L sim:2
	args -L sim:1 : -N2 -L sim:2 >job.json
	warns 'component 1 now leaves its licenses to component 0' check --fix job.json
	same_json "$out" '{"components":[{"licenses":{"sim":3}},{"nodes":2}]}'
}

@test "what only sbatch would reject, and rc-to-sbatch corrects, is passed on with a warning" {
	cluster '.licenses = {sim: 3}'
	for job in '{"components":[{},{"licenses":{"sim":3}}]}' '{"gpus_per_task":1,"partitions":["gpu"]}'; do
		warns 'rc-to-sbatch corrects' check <<<"$job"
		same_json "$out" "$job"
	done
	try 1 check <<<'{"components":[{"licenses":{"sim":2}},{"licenses":{"sim":2}}]}'
}
