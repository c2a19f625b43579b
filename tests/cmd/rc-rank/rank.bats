#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# rc-rank: matching, the order, and the explanation.
load ../../helper

# slot NAME [LINE...]: adds an ad to the file "slots".
slot() {
	printf '%s\n' "Name = \"$1\"" 'SlotID = 1' 'Requirements = true' "${@:2}" '' >>slots
}

job() {
	printf '%s\n' 'Requirements = true' 'RequestCpus = 1' "$@" >job.ad
}

# rank PRE_JOB_RANK [OPTION...]: further settings are in the file "more.conf".
rank() {
	[ -e job.ad ] || job
	touch more.conf
	echo "NEGOTIATOR_PRE_JOB_RANK = $1" >rank.conf
	rc-rank --job=job.ad --config=more.conf --config=rank.conf "${@:2}" slots
}

best() {
	rank "$1" --format=json | jq -r 'select(.best).name' | xargs
}

@test "a snapshot's ads of daemons and of absent machines are not ranked" {
	printf '%s\n' 'MyType="Collector"' '' 'MyType = "Scheduler"' 'Name = "head"' 'Requirements = true' '' >slots
	slot up 'P = 1'
	slot down 'P = 2' 'Absent = true'
	same "$(rank P --format=json | jq -r .name)" up
}

@test "the order is pre-job rank, job rank, post-job rank" {
	slot a 'P = 1' 'J = 9' 'Q = 9'
	slot b 'P = 2' 'J = 1' 'Q = 9'
	slot c 'P = 2' 'J = 2' 'Q = 1'
	slot d 'P = 2' 'J = 2' 'Q = 2'
	job 'Rank = TARGET.J'
	echo 'NEGOTIATOR_POST_JOB_RANK = Q' >more.conf
	try 0 rank P --format=json
	same "$(jq -r .name <<<"$out" | xargs)" 'd c b a'
	same "$(head -n 1 <<<"$out")" '{"name":"d","match":true,"pre_job_rank":2,"job_rank":2,"post_job_rank":2,"best":true}'
	same "$(rank P --format=json --top=2 | wc -l)" 2
}

@test "the negotiator's ranks have 24 bits, and the job's 53" {
	slot a 'X = 0'
	slot b 'X = 1'
	same "$(best '16777215 + X')" b
	same "$(best '16777216 + X')" 'a b'
	job 'Rank = 16777216 + X'
	same "$(best 0)" b
}

@test "a rank that is no number loses to any, but the job's counts as 0" {
	slot a 'X = -1e30'
	slot b
	same "$(best X)" a
	same "$(rank X --format=json | jq -c 'select(.name == "b") | [.match, .pre_job_rank]')" '[true,null]'
	job 'Rank = X'
	same "$(best true)" b
}

@test "failing clauses are grouped by cause, and no match is exit 1" {
	slot a 'Memory = 1'
	slot b 'Memory = 2'
	slot c 'Memory = 9' 'Requirements = START && true' 'START = (Memory > 0) && TARGET.Owner == "alice"'
	job 'Requirements = true && (TARGET.Memory >= 5)'
	try 1 rank 0
	holds "$out" $'the job\'s TARGET.Memory >= 5 is false\n    on 2: a, b'
	holds "$out" $'the slot\'s TARGET.Owner == "alice" is undefined, for lack of Owner\n    on 1: c'
}

@test "a claimed slot is best only if it can be preempted" {
	slot free
	slot held 'RemoteUser = "bob@x"' 'Rank = 0' 'CurrentRank = 0' 'X = 9'
	slot willing 'RemoteUser = "bob@x"' 'Rank = 1' 'CurrentRank = 0' 'X = 1'
	same "$(best 'X ?: 0')" willing
	same "$(echo 'NEGOTIATOR_POST_JOB_RANK = 0' >more.conf && best 0)" free
	same "$(echo 'PREEMPTION_REQUIREMENTS = true' >more.conf && best 'X ?: 0')" held
	same "$(echo 'PREEMPTION_REQUIREMENTS = MY.Nope' >more.conf && best 'X ?: 0')" willing
	same "$(echo 'NEGOTIATOR_CONSIDER_PREEMPTION = false' >more.conf && best 'X ?: 0')" free
}

@test "what needs the live pool is reported, not guessed" {
	slot a 'Requirements = userMap("Groups", "alice") == "g"'
	warns 'userMap(), which needs' rank 0 --format=json
	same "$(jq -c '[.match, .best]' <<<"$out")" '[null,null]'
	slot b 'X = 1'
	slot c 'X = 2'
	warns 'random(), which is left to chance' rank 'X + random(9)' --format=json
	same "$(jq -r 'select(.best).name' <<<"$out" | xargs)" 'b c'
}

@test "JSON ads keep reals apart from integers, and expressions from strings" {
	gives '"3 3.500000000000000E+00 14 a\b"' rc-rank '--eval=strcat(7 / I, " ", 7 / L[1], " ", E, " ", S)' \
		<<<'[{"k1":"9","I":2,"L":[1,2.0],"E":"\/Expr(I * 7)\/","S":"a\\b"}]'
}

@test "untidy ads read as clean ones, and broken ones name their line" {
	printf '\357\273\277\r\n-- Schedd: x\r\n  a=1  \r\nB = A + 1\r\n\r\n\r\nA = 5\r\nB = a' >slots
	gives $'2\n5' rc-rank --eval=B slots
	rejects 'stdin:2: "Name OpSys" is not of the form' rc-rank --eval=1 <<<$'A = 1\nName OpSys'
	rejects 'stdin:2: B: expected a value' rc-rank --eval=B <<<$'A = 1\nB = 1 +'
	rejects 'the input is empty' rc-rank --eval=1 <<<'# nothing'
	job
	printf '%s\n' 'MyType = "Machine"' 'MyType = "Machine"' >slots
	rejects 'several ads have run together' rank 0
	echo 'MyType = "Job"' >slots
	rejects 'this is the ad of a Job' rank 0
	echo '{"ram":1}' >job.ad
	rejects 'the job has no Requirements' rank 0
}

@test "terms bear their macros' names, and the one that decided is named" {
	slot a 'X = 1' 'Y = 5'
	slot b 'X = 3' 'Y = 1'
	printf '%s\n' 'speed = 100 * X' 'load = (Y + 0)' >more.conf
	try 0 rank '$(speed) + $(load) - 2 * $(speed) / 8' --explain
	same "$(awk '/^  (speed|load|2 \*)/ { print $1, $(NF - 1), $NF }' <<<"$out")" $'speed 200 #####\nload 4 ##\n2 50 ####'
	holds "$out" '2 * $(speed) / 8'
	holds "$out" 'speed decided: in NEGOTIATOR_PRE_JOB_RANK it puts b ahead of a by 200.'
	holds "$out" 'load can never outweigh speed'
}

@test "rounding, torn macros and missing attributes are found" {
	slot a 'X = 0' 'Y = 1'
	slot b 'X = 1'
	try 0 rank '16777216 + X' --explain
	holds "$out" 'X is lost in float rounding for about 50%'
	try 0 rank '16777215 + X' --explain
	lacks "$out" rounding
	printf '%s\n' 'sum = X + 1' 'use = floor(Y)' >more.conf
	try 0 rank '10 * $(sum) + $(use)' --explain
	holds "$out" '$(sum) is expanded without parentheses'
	holds "$out" 'On 1 of the slots, such as b, NEGOTIATOR_PRE_JOB_RANK is an error, for lack of Y in use'
	echo 'test = X =?= 1' >>more.conf
	holds "$(rank '100 * $(test)' --explain)" '$(test) is expanded without parentheses'
	try 0 rank '1 + $(sum)' --explain
	lacks "$out" parentheses
}

@test "a one-sided rule and an overruled rank are causes, and a tie-breaker is none" {
	slot a 'Big = true' 'X = 0'
	slot b 'Big = false' 'X = 1'
	echo 'CLAIM_WORKLIFE = 0' >more.conf
	for memory in 1000 9000; do
		job "RequestMemory = $memory"
		holds "$(rank '10 * (RequestMemory > 5000 && Big)' --explain)" 'so nothing keeps'
		holds "$(rank 'ifThenElse(RequestMemory > 5000, Big, !Big)' --explain)" 'No cause'
	done
	holds "$(rank '100 * Big + X' --explain)" 'No cause'
	job 'Rank = TARGET.X'
	holds "$(rank Big --explain)" "The job's Rank prefers b, but counts only"
}

@test "each setting that bypasses the rank is named until it is changed" {
	slot a 'PartitionableSlot = true'
	while IFS='|' read -r cause cure; do
		holds "$(rank 0 --explain)" "$cause"
		echo "$cure" >>more.conf
		lacks "$(rank 0 --explain)" "$cause"
	done <<-'END'
		One match a cycle|STARTD.CONSUMPTION_POLICY = true
		Leftovers|CLAIM_PARTITIONABLE_LEFTOVERS = false
		Claim reuse|CLAIM_WORKLIFE = 0
		Match-list cache|NEGOTIATOR_MATCHLIST_CACHING = false
	END
	holds "$(rank 0 --explain)" 'No cause was found'
}

# explained MEMORY CONFIG...: the causes for a job on the idle steering pool.
explained() {
	rc-to-classad --format=ad <<<"{\"ram\":\"$1\"}" >job.ad
	shift
	rc-rank --job=job.ad "${@/#/--config=}" --explain "$CORPUS/condor/steer/runs/thread-1--trickle-big/step-1.slots" | grep -E '^(-|No cause)'
}

@test "the causes behind the recorded misplacements are named, and rc-policy's rank has none" {
	[ -d "$CORPUS/condor/steer" ] || skip 'needs the corpus'
	rc-policy --emit=condor "$ROOT/man/examples/policy.json" >policy.conf 2>/dev/null
	for attempt in 1 2a 2b; do
		config=$CORPUS/condor/steer/layers/thread-$attempt/negotiator.conf
		causes=$(explained 7000M "$config")
		grep -E '(HighMemory =\?= true\)|memory_machine_rank) can never outweigh disk_speed_rank once .* by 5e\+11' <<<"$causes"
		for cause in 'nothing keeps' 'One match a cycle' Leftovers 'Claim reuse'; do
			holds "$causes" "$cause"
		done
		# The bonus of 1e6 is under the float's step of 2^20; that of 2b is 1.024e10.
		same "$(or_no grep -cE '(=\?= true\)|memory_machine_rank) is lost in float' <<<"$causes")" "$([ $attempt = 2b ] && echo 0 || echo 1)"
		[[ $causes != *parentheses* && $causes != *cache* ]]
		holds "$(explained 2000M "$config")" 'nothing keeps'
		for memory in 7000M 2000M; do
			same "$(explained $memory "$config" policy.conf)" 'No cause was found for a job to land elsewhere.'
		done
	done
}

@test "--explain names the steering rule, and advises no consumption policy for GPUs" {
	printf 'Name = "%s"\nRequirements = TARGET.Owner == "bob"\nPartitionableSlot = true\n%s\nDiskKBS = %s\n\n' \
		a 'Big = true' 1 b 'TotalSlotGPUs = 2' 2 >slots
	printf '%s\n' 'Requirements = true' 'RequestMemory = 2000' 'Owner = undefined' >job
	try 1 rc-rank --job=job slots
	try 0 rc-rank --job=job --user=bob --explain slots
	holds "$out" 'Set CONSUMPTION_POLICY = true on the nodes without GPUs only'
	echo 'NEGOTIATOR_PRE_JOB_RANK = DiskKBS' >site.conf
	while read -r attribute decider; do
		jq -n --arg a "$attribute" '{steer: [{jobs: {}, to: {attribute: "Other"}}, {jobs: {above: {ram: "1GB"}}, to: {attribute: $a}}]}' |
			rc-policy --emit=condor >policy.conf
		try 0 rc-rank --job=job --user=bob --explain --config=site.conf --config=policy.conf slots
		holds "$out" "$decider"
	done <<-'END'
		Big Steering rule 2 decided: in NEGOTIATOR_PRE_JOB_RANK it puts a ahead of b.
		None The site's own rank decided: in NEGOTIATOR_PRE_JOB_RANK it puts b ahead of a.
	END
}

@test "options that do not go together are misuse" {
	rejects 'one of --job, --eval and --param' rc-rank
	rejects 'takes only --config' rc-rank --param=A slots
	rejects 'are for ranking' rc-rank --eval=1 --explain
	rejects '--top: "x" is not a whole number' rc-rank --job=x --top=x
}

@test "JSON of another kind is not taken for a slot" {
	rejects "not a slot's ad" rc-rank --job="$ROOT/man/examples/job.ad" "$ROOT/man/examples/busy.json"
}
