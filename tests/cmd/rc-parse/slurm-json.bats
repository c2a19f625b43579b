#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets the units
# Slurm's JSON.  data/forms has one cluster as JSON and as text, from Slurm 24.11 and 26.05.
# shellcheck disable=SC2154 # the helper sets out, MiB and GiB
load ../../helper

FORMS=$ROOT/tests/data/forms
export TZ=UTC

# without FILTER <record: with its lists of words sorted, as their order means nothing.
without() {
	jq -c "del($1) | walk(if type == \"array\" and (.[0] | type) == \"string\" then sort else . end)"
}

verdict() {
	args "${@:2}" | or_no rc-check-hetjob --cluster="$1" --user=alice --format=json 2>/dev/null | jq -r .verdict
}

@test "the JSON of 26.05 gives the record of its text" {
	lacking='.partitions[] | .ram_per_gpu, .unmodelled'
	rc-parse "$FORMS"/26.05/{config,shown}.txt "$FORMS"/26.05/user.json | without "($lacking), .config.priority_flags" >text
	rc-parse "$FORMS"/26.05/*.json >json
	same_json "$(without "($lacking), .config.priority_flags" <json)" "$(<text)"
	gives '["JobDefaults","ReservationAccess"]' jq -c '.partitions[0].unmodelled' json
}

@test "the JSON of 24.11 gives the record of its text, but for a partition's flags" {
	lacking='.partitions[] | .ram_per_gpu, .unmodelled, .default, .hidden, .root_only, .needs_reservation,
		.least_loaded, .exclusive_user, .exclusive_topology, .preempt_mode, .select_options'
	rc-parse "$FORMS"/24.11/{config,shown}.txt "$FORMS"/24.11/user.json | without "($lacking), .partitions[3].exclusive" >text
	rc-parse "$FORMS"/24.11/{config.txt,*.json} >json
	same_json "$(without "$lacking" <json)" "$(<text)"
	gives '["AllocNodes","Flags","JobDefaults","SelectTypeParameters"]' jq -c '.partitions[2].unmodelled' json
}

@test "what the JSON lacks proves nothing, and casts no doubt on other jobs" {
	rc-parse "$FORMS"/24.11/{config.txt,*.json} >old
	gives unknown verdict old -t 5
	gives impossible verdict old -t 5 -p cpu -N 4
	rc-parse "$FORMS"/26.05/{config,nodes,partitions}.json | jq -c 'del(.config.enforce)' >new
	gives starts verdict new -t 5
	gives impossible verdict new -t 5 -p all -N 2 -c 2 --mem=1G --gpus=9
	gives unknown verdict new -t 5 -p all -N 2 --gpus=9
}

@test "a default or a maximum that the configuration's JSON hides is unmodelled" {
	jq '.slurm_conf |= (.DefMemPerCPU.set = false | .MaxMemPerCPU.set = false)' "$FORMS"/26.05/config.json >config.json
	rc-parse config.json "$FORMS"/26.05/partitions.json >record
	gives '["JobDefaults","DefMemPerNode","MaxMemPerCPU"]' jq -c '.partitions[0].unmodelled' record
}

@test "a failed query, an unknown version and a missing key are errors" {
	while IFS='|' read -r change message; do
		jq "$change" "$FORMS"/26.05/nodes.json >bad.json
		rejects "$message" rc-parse bad.json
	done <<-'END'
		.errors = [{description: "no route"}]|the query failed: no route
		.last_update.number = 0|the controller did not answer
		.meta.plugin.data_parser = "data_parser/v0.0.46"|only v0.0.40 to v0.0.45
		del(.nodes[1].gres)|nodes[1].gres: is missing
		.nodes[0].cpus = -1|nodes[0].cpus
		{sinfo: [], meta}|use scontrol --json show nodes
	END
}

@test "a report may be larger than a request" {
	jq '.nodes = [.nodes[1] + {name: "n\(range(2000))"}]' "$FORMS"/26.05/nodes.json >many.json
	(($(wc -c <many.json) > 4 * MiB))
	holds "$(rc-parse many.json)" '"names":"n[0-1999]"'
}

@test "a partition's alternate is read" {
	jq '.partitions[0].alternate = "cpu"' "$FORMS"/26.05/partitions.json | rc-parse "$FORMS"/26.05/nodes.json - >record
	gives '["cpu"]' jq -c '[.partitions[].alternate | values]' record
}
