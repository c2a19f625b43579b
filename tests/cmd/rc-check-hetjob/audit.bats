#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# The audit of a queue.  The rule for blocking is the one that tests/live/audit.bats sees Slurm follow.
load ../../helper

QUEUES=$ROOT/tests/data/queue
EXAMPLE=$ROOT/man/examples/cluster.json
BLOCKER='"components":[{"nodes":10},{"nodes":1}]'

# queued ID FIELDS [MEMBERS]: a waiting job of bob's, which comes after those with lower numbers.
queued() {
	echo "{${2:+$2,}\"job\":{\"id\":\"$1\",\"user\":\"bob\"${3:+,$3}}}"
}

table() {
	rc-check-hetjob --cluster="${cluster:-$EXAMPLE}" --format=table "$@"
}

# verdicts FILTER [OPTION...] <requests: on one line.
verdicts() {
	or_no rc-check-hetjob --cluster="${cluster:-$EXAMPLE}" --format=json --no-suggest "${@:2}" 2>/dev/null |
		jq -r "$1"' | map(tostring) | join(":")' | paste -sd ' '
}

@test "the jobs of two busy queues are judged as they fared alone, from text and from JSON" {
	for list in "$QUEUES"/{site,mixed}/jobs.*.gz; do
		echo "$list"
		cluster=${list%/*}/cluster.json
		zcat "$list" | rc-parse | verdicts '[.id, .verdict]' | tr ' :' '\n\t' >got
		read -r all right slandered < <(awk -F '\t' 'NR == FNR { started[$1] = $2 == "started"; next } $1 in started {
			all++; right += started[$1] ? $2 == "starts" : $2 ~ /impossible|stalls|waits/; bad += started[$1] && $2 == "impossible"
		} END { print all, right, bad }' "${list%/*}/expected.tsv" got)
		same "$all $slandered" "$(($(wc -l <"${list%/*}/expected.tsv") - 1)) 0"
		same "$right" "$all"
	done
}

@test "each job is judged for its owner, whoever asks" {
	cluster=$QUEUES/24.11/cluster.json
	# Only carol's account may use the reservation.
	{ queued 1 '"reservation":"class"' && queued 2 '"reservation":"class"' | sed s/bob/carol/; } >queue
	same "$(verdicts '[.user, .account, .verdict]' --user=carol <queue)" 'bob:trial:impossible carol:course:starts'
	try 1 rc-check-hetjob --cluster="$cluster" --user=carol queue
	holds "$err" 'job 1 of bob: '
	lacks "$err" 'job 2 '
}

@test "the rules of submission are past for a queued job, but not for one from sacct" {
	cluster=$PWD/cluster.json
	jq '.partitions[0].state = "DRAIN"' "$EXAMPLE" >"$cluster"
	{ queued 1 && queued 2 '' '"history":true,"state":"COMPLETED"' && queued 3 '' '"state":"RUNNING"'; } >queue
	same "$(verdicts '[.id, .verdict]' <queue)" '1:starts 2:waits'
}

@test "held, deferred and dependent jobs are told apart, on a real queue" {
	cluster=$QUEUES/24.11/cluster.json
	zcat "$QUEUES/24.11/jobs.json.gz" | rc-parse >queue
	same "$(verdicts 'select(.verdict != "starts") | [.id, .verdict, .waits_for, .behind]' <queue)" \
		"35:waits:release:null 36:waits:time:null 42:impossible:null:null 43:impossible:dependency:42 \
44:impossible:dependency:null 45:waits:dependency:null 46:waits:dependency:null"
}

@test "a chain of dependencies leads to the job at fault, and one hope in a choice is enough" {
	after() { queued "$1" "${3:-}" "\"dependency\":\"$2\""; }
	{
		after 5 'afterok:4_*(unfulfilled)'
		queued 1 '"nodes":11,"name":"x"'
		queued 2
		after 3 'afterany:2(unfulfilled),afterok:1(unfulfilled)'
		after 4 'after:3+10(unfulfilled)'
		after 6 'afterok:1(unfulfilled)?afterok:2(unfulfilled)'
		after 7 'afterok:1(unfulfilled)?afterok:99(failed)'
		after 8 'singleton(unfulfilled)' '"name":"x"'
		after 9 'singleton(unfulfilled)' '"name":"y"'
	} >queue
	same "$(verdicts 'select(.verdict == "impossible") | [.id, .behind]' <queue)" '5:1 1:null 3:1 4:1 7:1 8:1'
	try 1 table queue
	holds "$out" 'it depends, through job 4, on job 1, which never starts'
}

@test "a job may depend on any component of one that never starts" {
	{
		queued 1 "$BLOCKER"
		queued 4 '' '"dependency":"afterok:2(unfulfilled)"'
		queued 5 '' '"dependency":"afterok:3(unfulfilled)"'
	} >queue
	same "$(verdicts '[.id, .verdict, .behind]' <queue)" '1:impossible:null 4:impossible:1 5:waits:null'
}

@test "MaxTime may stand for no time limit, unless Slurm's reason or a comparison says otherwise" {
	cluster=$PWD/cluster.json
	jq '.config.enforce = ["limits"] | .qos = [{name: "normal", flags: []}] |
		.associations = [{account: "lab", user: "bob"}] | del(.partitions[0].default_time)' "$EXAMPLE" >before.json
	jq '.qos[0].per_job.time = 3600' before.json >"$cluster"
	{
		queued 1 '"time":"2d","partitions":["p1"]' '"reason":"Priority"'
		queued 2 '"time":"2d","partitions":["p1"]' '"reason":"QOSMaxWallDurationPerJobLimit"'
		queued 3 '"time":"1d","partitions":["p1"]' '"reason":"Priority"'
	} >queue
	same "$(verdicts '[.verdict]' <queue)" 'starts impossible impossible'
	same "$(verdicts '[.verdict]' --baseline=before.json <queue)" 'impossible impossible impossible'
}

@test "a blocker keeps waiting the later jobs that need its nodes" {
	cluster=$PWD/cluster.json
	jq '.partitions += [{name: "top", nodes: "n[1-10]", tier: 5}]' "$EXAMPLE" >"$cluster"
	{
		queued 1 '"nodes":5'
		queued 2 '"components":[{"nodes":6},{"nodes":6}]'
		queued 3 '"nodes":4'
		queued 4 '"nodes":5'
		queued 5 '"nodes":5,"partitions":["top"]'
		queued 6 '"nodes":5' '"priority":9'
		queued 7 '"nodes":5,"hold":true'
		queued 8 '"components":[{"nodes":3},{"nodes":10}]' '"planned":"n[8-10]"'
		queued 9 '"nodes":2'
		queued 10 '"nodes":11'
	} >queue
	same "$(verdicts 'select(.idle) | [.id, .idle, .blocks]' <queue)" '2:n[1-6]:["4"] 8:n[8-10]:["9"]'
	same "$({ queued 1 "$BLOCKER,\"hold\":true" && queued 2; } | verdicts '[.idle, .blocks]')" 'null:[] null:[]'
}

@test "a job that Slurm has planned, or that may be misread, is not called impossible" {
	{
		queued 1 '"time":"3d"' '"reason":"Priority","planned":"n1"'
		queued 2 '"time":"3d"' '"reason":"PartitionTimeLimit"'
		queued 3 '"time":"3d"' '"doubt":"it is listed twice"'
	} >queue
	same "$(verdicts '[.verdict]' <queue)" 'unknown impossible unknown'
}

@test "a job that is too small only if it is not exclusive is in doubt where the list hides that" {
	cluster=$PWD/cluster.json
	jq '.config.enforce = ["limits"] | .qos = [{name: "normal", flags: [], min_per_job: {cpu: 8}}] |
		.associations = [{account: "lab", user: "bob"}]' "$EXAMPLE" >"$cluster"
	{ queued 1 && queued 2 '"lost":["exclusive: the list does not show it"]'; } >queue
	same "$(verdicts '[.verdict]' <queue)" 'impossible unknown'
}

@test "the commands do only what they say, whatever a user has written" {
	local mark='"comment":"held by rc-tools: $(touch x)\ntouch x"'
	{
		queued 1 "$BLOCKER" | sed 's/bob/`touch x`\\n\\u001b[2J/'
		queued 2 '"components":[{"nodes":2},{"gpus":1}]'
		queued 3 '"hold":true' "$mark,\"reason\":\"JobHeldUser\""
		queued 4 '"hold":true' "$mark,\"reason\":\"JobHeldAdmin\""
		queued 5 '"hold":true' '"reason":"JobHeldUser"'
		queued 6 '"hold":true,"nodes":11' "$mark,\"reason\":\"JobHeldUser\""
		queued 7 '"features":"a;touch x\ntouch x"'
	} >queue
	try 1 table queue
	lacks "$out" $'\e'
	sed -n '/^# /,$p' <<<"$out" >commands
	gives $'hold 1\nupdate JobId=2+0 ExcNodeList=n2\nrelease 3' bash -c 'scontrol() { echo "$@"; }; . commands'
	[[ ! -e x ]]
}

@test "an update that is to start a held job is followed by its release" {
	local ours='"comment":"held by rc-tools: it stalls","reason":"JobHeldUser"'
	local stall='"hold":true,"components":[{"nodes":2},{"gpus":1}]'
	{
		queued 1 '"components":[{"nodes":2},{"features":"none"}]'
		queued 2 "$stall" "$ours"
		queued 3 "$stall" '"reason":"JobHeldAdmin"'
		queued 4 '"hold":true,"time":"3d"' "$ours"
		queued 5 '"time":"3d"'
	} >queue
	try 1 table queue
	same "$(grep -oP '^(#   )?scontrol \w+ (JobId=)?\d' <<<"$out" | sed 's/scontrol \|JobId=//g; s/#   /#/' | paste -sd ,)" \
		'hold 1,#update 1,#release 1,#update 4,#release 4,#update 5,update 2,release 2,update 3,#release 3'
}

@test "an empty queue is a clean report, and a failed query is none" {
	gives 'No job is waiting.' table < <(rc-parse "$QUEUES/24.11/empty.json")
	gives '1 job: 1 can start.' table < <(queued 1)
	gives '[]' rc-policy --policy="$ROOT/man/examples/policy.json" <<<'[]'
	rejects 'the input is empty' table </dev/null
	rejects 'the input is empty' table --keep-going </dev/null
	rejects 'not closed' table < <(queued 1; queued 2 | head -c 20)
}

@test "a list that has not been parsed, or a cluster record, is named for what it is" {
	rejects 'put rc-parse before rc-check-hetjob' table "$QUEUES/24.11/few.json"
	rejects 'with --cluster' table "$EXAMPLE"
	rejects 'with --cluster' table "$QUEUES/24.11/cluster.json"
	rejects 'unknown field (try job)' table <<<'{"jobs":1}'
}

@test "what-if counts the stranded jobs of the history, by user and account" {
	cluster=$QUEUES/24.11/cluster.json
	rc-parse "$QUEUES/24.11/sacct.txt" >queue
	try 1 table --without='g[1-2]' queue
	same "$(sed -n '/^STRANDED/,$p' <<<"$out" | awk 'NR > 1 { print $1, $2, $3 }')" \
		"$(awk -F '|' '$4 == "gpu" { print $2, $3 }' "$QUEUES/24.11/sacct.txt" | sort | uniq -c | sed 's/^ *//')"
	lacks "$out" scontrol
	try 0 table --without=c08 queue
	holds "$out" 'The verdict changes for 0 of'
	rejects '--without: "x1" names a node that the cluster lacks' table --without=x1 queue
}

# The totals are those that sacct 24.11 shows for -n100, -c64, -N2-3 -n100 and a cancelled -N2 -n8.
@test "the nodes that a past job happened to get are not the most that it may have" {
	cluster=$PWD/cluster.json
	cat >"$cluster" <<-'END'
		{"cluster":"c", "config":{"select_options":["CR_CORE_MEMORY"]},
		 "nodes":[{"names":"c[1-6]", "cpus":32, "ram":"125Gi", "weight":1}, {"names":"m", "cpus":64, "ram":"1Ti", "weight":5}],
		 "partitions":[{"name":"batch", "nodes":"c[1-6],m"}, {"name":"debug", "nodes":"c[1-2]", "max_nodes":2}]}
	END
	rc-parse >queue <<-'END'
		JobID|User|Partition|State|ReqTRES|AllocTRES
		1|bob|batch|COMPLETED|cpu=100,mem=200000M,node=1|cpu=100,mem=200000M,node=3
		2|bob|batch|COMPLETED|cpu=64,mem=250G,node=1|cpu=64,mem=250G,node=1
		3|bob|batch|COMPLETED|cpu=100,mem=200000M,node=2|cpu=100,mem=200000M,node=3
		4|bob|debug|CANCELLED|cpu=8,mem=16000M,node=2|
		5|bob|batch|COMPLETED|cpu=1,mem=500G,node=1|cpu=1,mem=500G,node=1
	END
	same "$(verdicts '[.verdict]' --without=m <queue)" 'starts unknown unknown starts impossible'
	same "$(verdicts 'select(.id != "3") | [.verdict]' <queue)" 'starts starts starts starts'
}

@test "a baseline leaves only the verdicts that a new limit changes, with those that depend on them" {
	cluster=$PWD/cluster.json
	jq '.partitions[0].max_time = "1h"' "$EXAMPLE" >"$cluster"
	{
		queued 1 '"time":"1h"' && queued 2 '"time":"2h"' && queued 3 '"time":"3d"'
		queued 4 '' '"dependency":"afterok:2(unfulfilled)"' && echo '{"time":"2h"}'
	} >queue
	same "$(verdicts '[.id, .baseline, .verdict]' --baseline="$EXAMPLE" <queue)" \
		'2:starts:impossible 4:waits:impossible null:starts:impossible'
	rejects '--baseline needs' rc-check-hetjob --cluster="$cluster" --baseline="$EXAMPLE" queue
}

@test "a policy is tried on each job as its owner's, and its refusals are rows of the table" {
	# Only alice and dave may have more than 40 GiB.
	{ queued 1 '"ram":"64GiB"' && queued 2 '"ram":"64GiB"' | sed s/bob/alice/ && echo '{"ram":"64GiB"}'; } >queue
	try 1 rc-policy --policy="$ROOT/man/examples/policy.json" --user=dave queue
	holds "$err" 'job 1 of bob: no class takes the job'
	same "$(jq -c '[.job.id, has("refused")]' <<<"$out" | paste -sd ' ')" '["1",true] ["2",false] [null,false]'
	try 1 table < <(head -n 1 <<<"$out")
	holds "$out" '1    bob   -       refused  -       no class takes the job'
}
