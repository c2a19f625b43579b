#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Files as users have saved them.  Every release must read them: add to them, but never edit one.
load ../helper

SAVED=$ROOT/tests/data/saved

@test "saved requests are read whole" {
	try 1 rc-parse "$SAVED/requests.json"
	same_json "$out" "$(<"$SAVED/requests.json")"
	reads "{\"components\":[{\"ram\":$((16 * GiB)),\"time\":14400},{\"ram\":$GiB,\"tasks\":16,\"time\":14400}]}" \
		rc-parse "$SAVED/request-coupled.json"
}

# bounds CLUSTER FITS TOO_MUCH [OPTION...]: of two requests, the saved cluster starts only the first.
bounds() {
	local check=(rc-check-hetjob --cluster="$SAVED/cluster-$1.json" --on-stall=refuse --on-doubt=refuse "${@:4}")
	try 0 "${check[@]}" <<<"$2"
	try 1 "${check[@]}" <<<"$3"
}

@test "saved clusters keep their nodes, partitions, licences and limits" {
	bounds by-hand '{"nodes":10}' '{"nodes":11}'
	bounds by-hand '{"gpus":4,"gpu_type":"a100"}' '{"gpus":5,"gpu_type":"a100"}'
	bounds by-hand '{"time":"2d"}' '{"time":"49h"}'
	bounds licenses '{"licenses":{"ansys":10}}' '{"licenses":{"ansys":11}}'
	bounds licenses '{"nodes":2,"partitions":["io"]}' '{"nodes":3,"partitions":["io"]}'
	bounds limits '{"tasks":24,"qos":"jobcpudeny"}' '{"tasks":25,"qos":"jobcpudeny"}' --user=alice
	bounds limits '{"time":"4h"}' '{"time":"5h"}' --user=dave
	bounds busy '{"vcpus":12,"partitions":["long"]}' '{"vcpus":13,"partitions":["long"]}'
}

@test "a saved cluster keeps its load" {
	try 0 rc-glue --site=S --format=json "$SAVED/cluster-busy.json"
	same "$(jq '[.ComputingShare[].UsedSlots] | add' <<<"$out")" \
		"$(jq '[.jobs[] | select(.state == "running") | .cpus] | add' "$SAVED/cluster-busy.json")"
}

# admits POLICY USER FITS TOO_MUCH
admits() {
	local check=(rc-policy --policy="$SAVED/policy-$1.json" --user="$2")
	try 0 "${check[@]}" <<<"$3"
	try 1 "${check[@]}" <<<"$4"
}

@test "saved policies keep their classes and groups, and compile" {
	admits example bob '{"vcpus":10,"ram":"40GiB"}' '{"vcpus":10,"ram":"41GiB"}'
	admits example alice '{"vcpus":36,"ram":"1TiB"}' '{"vcpus":37,"ram":"1TiB"}'
	admits every-key bob '{"ram":1,"disk":"100GiB","time":"2d"}' '{"ram":1,"disk":"101GiB","time":"2d"}'
	admits every-key "o'neil" '{"gpus":4,"nodes":1}' '{"gpus":5,"nodes":1}'
	for policy in "$SAVED"/policy-*.json; do
		try 0 rc-policy --emit=slurm "$policy"
		try 0 rc-policy --emit=condor "$policy"
		holds "$out" "$(jq -r '.steer[-1].to.attribute' "$policy")"
	done
}
