#!/usr/bin/env bats
# Recorded jobs through every judge and every writer.  None may contradict Slurm, or another.
# shellcheck disable=SC2034,SC2154 # the policies are used by name; helper.bash sets out
load ../helper

# A node of data/usage is 16 CPUs, 64 GiB and 4 GPUs.
WHOLE='{"classes":[{"name":"node","max":{"vcpus":16,"ram":"64GiB","gpus":4}}]}'
PART='{"classes":[{"name":"part","max":{"vcpus":6,"ram":"20GiB","gpus":2}}]}'

# answers: for each line "outcome allocated job_desc args", what the commands say, as JSON.
answers() {
	local outcome allocated job_desc line words request flags
	while IFS=$'\t' read -r outcome allocated job_desc line; do
		read -ra words <<<"$line"
		printf '{"args":"%s","outcome":"%s","allocated":"%s"' "$line" "$outcome" "$allocated"
		if request=$(args "${words[@]}" 2>/dev/null || true) && [[ $request ]]; then
			echo "$request" >>requests
			echo "${job_desc/#-/{\}}" >>job_descs
			printf ',"glue":[%s]' "$(or_no rc-glue --query --format=json --request=- site.ldif <<<"$request" 2>/dev/null | paste -sd,)"
			printf ',"ads":[%s]' "$(or_no rc-to-classad --format=json <<<"$request" 2>/dev/null)"
			read -ra flags < <(rc-to-sbatch <<<"$request" 2>/dev/null)
			printf ',"written":[%s]' "$(args "${flags[@]}" 2>/dev/null)"
		fi
		echo '}'
	done
}

# filtered POLICY: the filter's verdict on each request.
filtered() {
	or_no rc-policy --policy=<(echo "$1") --on-doubt=refuse requests 2>/dev/null |
		jq '.refused | if . == null then "admitted" elif startswith("cannot tell") then "doubt" else "refused" end'
}

compiled() {
	rc-policy --emit=slurm <<<"$1" 2>/dev/null >job_submit.lua
	lua5.1 "$ROOT/tests/slurmctld.lua" job_submit.lua <job_descs | cut -f1 | jq -R .
}

# contradictions FOLDER <cases
contradictions() {
	rc-parse "$1"/{config,nodes,partitions}.txt >cluster.json
	rc-glue --site=S --no-own-rules cluster.json >site.ldif
	answers >rows
	or_no rc-check-hetjob --cluster=cluster.json --format=json requests >verdicts
	rc-parse --usage requests >usages
	jq -c '.written[]?' rows | rc-parse --usage >written
	for policy in WHOLE PART; do
		filtered "${!policy}" >"filter.$policy"
		compiled "${!policy}" >"lua.$policy"
	done
	jq -nr --slurpfile rows rows --slurpfile verdicts verdicts --slurpfile usages usages --slurpfile written written \
		--slurpfile filter_whole filter.WHOLE --slurpfile filter_part filter.PART \
		--slurpfile lua_whole lua.WHOLE --slurpfile lua_part lua.PART \
		--argjson exact "$2" -f "$ROOT/tests/all/agree.jq"
}

@test "where a job gets just what it asks for, all commands and job_submit.lua agree with Slurm" {
	tail -n +2 "$ROOT/tests/data/usage/cases.tsv" >cases
	contradictions "$ROOT/tests/data/usage" true <cases >report
	same "$(<report)" "$(wc -l <cases) jobs"
}

# on_cluster POLICY: for each case, its arguments and what the script and the filter say, given the record.
on_cluster() {
	echo "$1" >policy.json
	rc-policy --emit=slurm --cluster=cluster.json policy.json >job_submit.lua
	cut -f3 cases | lua5.1 "$ROOT/tests/slurmctld.lua" job_submit.lua alice "$ROOT/tests/data/usage/partitions.txt" >said
	or_no rc-policy --policy=policy.json --cluster=cluster.json --user=alice requests 2>told >/dev/null
	paste <(cut -f4 cases) said | awk -F'\t' -v OFS='\t' '
		FILENAME == "told" { split($0, place, ":"); sub(/^[^ ]+ [^ ]+ [a-z]+: /, ""); told[place[3]] = $0; next }
		{ print $1, $2, $4, told[FNR] }' told -
}

@test "given the cluster, a whole node's policy admits all that runs, and the filter and the script say the same" {
	rc-parse "$ROOT"/tests/data/usage/{config,nodes,partitions}.txt >cluster.json
	grep ^started "$ROOT/tests/data/usage/cases.tsv" >cases
	cut -f4 cases | while read -ra words; do args "${words[@]}" 2>/dev/null; done >requests
	same "$(on_cluster "$WHOLE" | cut -f2- | sort | uniq -c | xargs)" "$(wc -l <cases) admitted"
	for policy in "$PART" '{"classes":[{"name":"a","max":{"vcpus":10,"ram_per_cpu":"2GiB","nodes":1,"time":"1h"}},
			{"name":"b","nodes":["g2"],"above":{"gpus":1},"max":{"ram":"1GiB"}}]}'; do
		on_cluster "$policy" >both
		grep -q 'admitted.*to keep it' both
		grep -q refused both
		# Slurm does not show the script whether --ntasks-per-gpu implies the tasks, so the advice may differ.
		gives '' awk -F'\t' '$1 ~ /ntasks-per-gpu/ { sub(/:.*/, "", $3); sub(/:.*/, "", $4) }
			$3 != $4' both
	done
}

@test "a count that is an expression is at least one, in every judge" {
	echo '{"nodes":2,"tasks_per_gpu":{"expr":"n"}}' >request
	same "$(rc-parse --usage request | jq -c .usage.cpus)" '[2,null]'
	rc-parse "$ROOT"/tests/data/usage/{config,nodes,partitions}.txt | rc-glue --site=S >site.ldif
	try 1 rc-glue --query --request=request site.ldif
	holds "$out" 'is an expression'
}

@test "where Slurm adds threads, CPUs and defaults, no command refuses a job that runs" {
	for name in shapes small; do
		mkdir "$SCRATCH/$name"
		cd "$SCRATCH/$name"
		awk -F'\t' -v OFS='\t' 'NR > 1 && $3 == "started" && $7 !~ / : / { print $3, $6, "-", $7 }' \
			"$ROOT/tests/data/jobs/$name/cases.tsv" >cases
		contradictions "$ROOT/tests/data/jobs/$name" false <cases >report
		same "$(<report)" "$(wc -l <cases) jobs"
	done
}
