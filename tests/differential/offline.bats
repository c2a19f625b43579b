#!/usr/bin/env bats
# The parts of the differential test that need no Slurm.
# shellcheck disable=SC2154 # try sets out and err
load ../helper
load stand-in

@test "a seed draws the same each time, more jobs only add to the list, and another seed differs" {
	"$TOOLS/draw" 7 one 20
	"$TOOLS/draw" 7 two 30
	"$TOOLS/draw" 8 other 20
	diff -x jobs.tsv one two
	same "$(<one/jobs.tsv)" "$(head -n 21 two/jobs.tsv)"
	same "$(wc -l <two/jobs.tsv)" 31
	try 1 cmp -s <(cut -f 3 one/jobs.tsv) <(cut -f 3 other/jobs.tsv)
	try 2 "$TOOLS/draw" 7 one
	holds "$err" 'not empty'
}

@test "the score counts each way of being wrong" {
	mkdir site
	cp "$ROOT"/tests/data/hetjob/ticket/{config,nodes,partitions}.txt site
	tr '|' '\t' >site/cases.tsv <<-END
		id|user|outcome|test_only|detail|allocated|args
		exact|alice|started|pass|n1|cpu=2,mem=1.50G,node=1,billing=2|-N1
		memory|bob|started|pass|n1|cpu=2,mem=1G,node=1,billing=2|-N1
		runs|alice|started|fail|n1|cpu=2,mem=1G,node=2|-N2
		refused|alice|rejected|fail|no||-N2
		accepted|alice|stuck|pass|Resources||-N2
		doubt|bob|stuck|pass|Resources||-N3
		silence|bob|stuck|pass|Resources||-N4
		sticks|bob|stuck|pass|Resources||-N1
		typo|bob|rejected|fail|no||--mem='1"G'
	END
	stand_in '[
		{verdict: "starts", placement: [{allocated: {nodes: 1, cpus: 2, ram: 1610612736, gpus: 0, billing: 2}}]},
		{verdict: "impossible", rejected: true, suggestion: {nodes: 1}, reasons: []},
		{verdict: "unknown", reasons: []}][.nodes - 1] // empty'
	try 0 "$TOOLS/score" --list site
	same "$(grep -P '\t' <<<"$out" | cut -f 1,2 | xargs)" \
		'memory allocated runs false-refusal accepted rejected doubt unknown silence error sticks false-start'
	out=$(tr -s ' ' <<<"$out")
	holds "$out" 'verdicts right 5/9 55.5% 4/9 44.4%'
	holds "$out" 'running jobs called impossible 1/3 33.3% 1/3 33.3%'
	holds "$out" 'allocations exact 1/3 33.3% -'
	holds "$out" 'rejections exact 2/6 33.3% 6/6 100%'
	holds "$out" 'refusals with a suggestion 3/4 75% -'
}
