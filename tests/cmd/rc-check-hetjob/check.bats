#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# What rc-check-hetjob does with a verdict, and with input that it cannot judge.
load ../../helper
load ../../hetjob

TEN='{"cluster":"ten","nodes":[{"names":"n[1-10]","cpus":8,"ram":"16G"}],"partitions":[{"name":"p1","nodes":"n[1-10]","default":true}]}'

# check 'SBATCH ARGUMENTS' [OPTION...]
check() {
	eval "args $1" | rc-check-hetjob --cluster=cluster.json --user=alice "${@:2}"
}

verdict() {
	[[ $(or_no check "$1" --format=json) =~ ^\{\"verdict\":\"([a-z]+)\" ]]
	echo "${BASH_REMATCH[1]}"
}

@test "the ticket's job is refused with both numbers, and the refusal reaches rc-to-sbatch" {
	site ticket
	try 1 check '-N10 : -N1'
	holds "$err" 'components 0 and 1 need 11 nodes of partition p1, which has 10'
	refuses '11 nodes' rc-to-sbatch <<<"$out"
}

@test "a job that starts is passed on unchanged, and in silence" {
	site ticket
	gives "$(args -N9 --site=x : -N1)" check '-N9 --site=x : -N1' --fix
	gives "$(args -N10)" check -N10
}

@test "a reason names only the components in conflict" {
	site mixed
	try 1 check '-p all -N1 : -p bigmem -N2 : -p gpu -N1 : -p bigmem -N1'
	holds "$err" 'components 1 and 3 need 3 nodes of partition bigmem, which has 2'
}

@test "a stalling job is held, passed or refused as asked" {
	site mixed
	job='-N2 : -N4 -C intel'
	warns 'held' check "$job"
	same "$(jq -c '[.hold, .components[0].hold] | any' <<<"$out")" true
	same "$(rc-to-sbatch <<<"$out" | grep -c -e --hold)" 1
	warns "planner" check "$job" --on-stall=pass
	same "$out" "$(eval "args $job")"
	try 1 check "$job" --on-stall=refuse
}

@test "--fix changes nothing but node restrictions, and what it writes starts" {
	site mixed
	job='-N2 -c2 : -N4 -C intel --mem=1G'
	warns 'repaired: component 0 now excludes cpu[01-04]' check "$job" --fix
	same_json "$(jq 'del(.components[].exclude)' <<<"$out")" "$(eval "args $job")"
	same "$(jq -c '[.components[].exclude]' <<<"$out")" '["cpu[01-04]",null]'
	same "$(rc-check-hetjob --cluster=cluster.json --format=json <<<"$out" | jq -r .verdict)" starts
}

@test "what is down or not modelled passes with a warning, unless --on-doubt says otherwise" {
	site smt
	warns 'partition closed' check '-p closed'
	same "$out" "$(args -p closed)"
	try 1 check '-p closed : -N1' --on-doubt=refuse
	for job in '--reservation=r -N99' '-M other -N99'; do
		same "$(verdict "$job")" unknown
	done
}

@test "a rule that is not modelled does not hide a stall, nor prevent its repair" {
	site mixed
	jq -c '.partitions[].unmodelled = ["AllowGroups"]' cluster.json >groups
	mv groups cluster.json
	same "$(verdict '-N1 : -N1')" unknown
	same "$(verdict '-N2 : -N4 -C intel')" stalls
	warns repaired check '-N2 : -N4 -C intel' --fix
}

@test "a topology gives unknown only where the choice of nodes matters" {
	site mixed
	jq -c '.config.topology = "tree"' cluster.json >tree
	mv tree cluster.json
	same "$(verdict '-N1 : -N1')" starts
	same "$(verdict '-N2 : -N4 -C intel')" unknown
	same "$(verdict '-N6 : -N1')" impossible
}

@test "the default partition proves nothing where a plug-in may pick another" {
	site mixed
	same "$(verdict --gpus=1)" impossible
	jq -c '.config.job_submit = ["lua"]' cluster.json >lua
	mv lua cluster.json
	same "$(verdict --gpus=1)" unknown
	same "$(verdict --gpus=99)" impossible
}

@test "a record written by hand is enough, and the placement is on disjoint nodes" {
	echo "$TEN" >cluster.json
	warns 'the record lacks the configuration' check '-N9 : -n8' --format=json
	same_json "$(jq 'del(.placement[].allocated)' <<<"$out")" '{"verdict":"starts","reasons":[],"placement":[{"component":0,"partition":"p1","nodes":"n[1-9]"},
		{"component":1,"partition":"p1","nodes":"n10"}]}'
	same "$(verdict '-N9 : -n9')" impossible
	same "$(verdict --mem=16385M)" impossible
	same "$(verdict --mem=16384M)" starts
}

@test "a section that the record lacks is named, and refuses nothing" {
	echo "$TEN" >cluster.json
	warns licen check '-L matlab:5'
	same "$(verdict '-L matlab:5')" unknown
}

@test "--explain draws on stderr and leaves the output alone" {
	site ticket
	try 0 check '-N9 : -N1' --explain
	same "$out" "$(args -N9 : -N1)"
	holds "$err" 'compute[1-9]'
	holds "$err" compute10
}

@test "a bad or missing cluster record is an error, never a refusal" {
	rejects --cluster rc-check-hetjob <<<'{}'
	rejects nowhere rc-check-hetjob --cluster=nowhere <<<'{}'
	for record in '' '{' '[]' '{"vcpus":1}' "$TEN$TEN" "${TEN/\"cpus\":8/\"cpus\":-8}" "${TEN/\"ram\"/\"rom\"}" \
		"${TEN/1-10/10-1}" "${TEN/1-10/1-99999999999999999999}"; do
		echo "$record" >cluster.json
		rejects cluster.json rc-check-hetjob --cluster=cluster.json <<<'{}'
	done
}

@test "no truncation of a dump crashes the reader or the check" {
	cat "$SITES"/limits/*.txt >whole
	args -N2 : -n9 >job.json
	for ((size = 1; size < $(wc -c <whole); size += 997)); do
		status=0
		head -c "$size" whole >part
		rc-parse --from=scontrol part >cluster.json 2>said || status=$?
		[[ ($status == 0 && -s cluster.json) || ($status == 2 && -s said) ]]
		status=0
		rc-check-hetjob --cluster=cluster.json --user=alice job.json >answer 2>said || status=$?
		[[ ($status == [01] && -s answer) || ($status == 2 && -s said) ]]
	done
}

@test "a list of more nodes than the fewest asked for is a pool" {
	site mixed
	same "$(check "-N1-4 -w 'cpu[04-06]' -C amd" --format=json | jq -r '.placement[0].nodes')" 'cpu[05-06]'
	same "$(verdict "-n2 -w 'cpu[01-03]'")" starts
}

@test "unlimited time, and the top of a range of nodes, count against a partition's limits" {
	site mixed
	try 1 check '-t 0'
	holds "$err" 'needs unlimited time'
	same "$(verdict '-p debug -N1-3')" impossible
}

@test "a limit for each node is proof only with the most nodes that the job may get" {
	site limits
	same "$(verdict '-q pernode -N2-8 -n32')" starts
	same "$(verdict '-q pernode -N2 -n32')" impossible
}

@test "an association's limit proves nothing where an unseen QOS may replace it" {
	for parts in 'sacctmgr-assoc' 'assoc_mgr'; do
		rc-parse "$SITES"/limits/{config,nodes,partitions,$parts}.txt >cluster.json
		warns 'sacctmgr -P show qos' check -n32 --user=carol --format=json
		same "$(jq -r .verdict <<<"$out")" unknown
	done
}

@test "memory is not charged by the core unless the record says so" {
	rc-parse "$SITES"/mixed/{nodes,partitions}.txt >cluster.json
	same "$(verdict '--mem-per-cpu=40000 -C intel')" starts
}

@test "a record may use Slurm's spelling of the scheduler, and unlimited for a time" {
	jq '.config.scheduler = "sched/backfill" | .partitions[0].max_time = "unlimited"' <<<"$TEN" >cluster.json
	same "$(verdict '-t 99-0 : -N1')" starts
	jq '.config.scheduler = "builtin"' <<<"$TEN" >cluster.json
	same "$(verdict '-N1 : -N1')" impossible
}

@test "memory that the record does not give is not taken for granted" {
	jq 'del(.nodes[].ram)' <<<"$TEN" >cluster.json
	same "$(verdict --mem=100T)" unknown
	same "$(verdict -N2)" starts
}

@test "nodes and partitions that were pasted with an indent are not lost" {
	site mixed
	sed -E 's/^(NodeName|PartitionName)=/  &/' "$SITES"/mixed/*.txt >pasted
	gives "$(<cluster.json)" rc-parse --from=scontrol pasted
}

@test "many unlike components find room on a nearly full cluster" {
	# Forty nodes of 17 to 56 CPUs have 1460; these 16 components need 1400.
	jq -n '{cluster: "c", nodes: [range(17; 57) | {names: "n\(.)x", cpus: .}]}' >cluster.json
	jq -n '{components: [range(16) | {tasks: (50 + 5 * .)}]}' >job.json
	try 0 rc-check-hetjob --cluster=cluster.json --format=json job.json
	same "$(jq -r .verdict <<<"$out")" stalls
	# A node's name holds its CPUs.
	jq -e '[.placement[].nodes | [scan("[0-9]+(?:-[0-9]+)?") | split("-") | map(tonumber) | range(first; last + 1)]]
		| (add | length == (unique | length)) and all(to_entries[]; (.value | add) >= 50 + 5 * .key) and length == 16' <<<"$out"
}

@test "many components that need more CPUs than there are cannot fit" {
	# The same forty nodes have 1460; these 16 components need 1464.
	jq -n '{cluster: "c", nodes: [range(17; 57) | {names: "n\(.)x", cpus: .}]}' >cluster.json
	jq -n '{components: [range(16) | {tasks: (54 + 5 * .)}]}' >job.json
	try 1 rc-check-hetjob --cluster=cluster.json --format=json --no-suggest job.json
	same "$(jq -r .verdict <<<"$out")" impossible
}

@test "a record that is rejected halfway through its associations is not used" {
	echo '{"associations":[{"account":"a"},{"acount":"b"}]}' >half.json
	rejects 'try account' rc-check-hetjob --cluster=half.json <<<'{"nodes":1}'
}
