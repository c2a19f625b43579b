#!/usr/bin/env bats
# rc-rank's ClassAd evaluator against what HTCondor 25.7.2 answered, and on input of hostile size.
load ../../helper

CASES=$ROOT/tests/data/expressions.jsonl

# A circle is always reported, though HTCondor hides one behind a subscript or countMatches.
# unparse puts an ad on one line, and there is no ad around the two of a match.
MISSED='countMatches(Me, AvailableGPUs)
isClassAd(parent)
unparse(Nest)
{Loop}[0]'

# repeat COUNT TEXT
repeat() {
	awk -v n="$1" -v text="$2" 'BEGIN { while (n--) printf "%s", text }'
}

# doubling FIRST STEP: an ad in which X is 60 steps from FIRST, with "@" for the step before.
doubling() {
	echo "A0 = $1"
	for i in {1..60}; do
		echo "A$i = ${2//@/A$((i - 1))}"
	done
	echo 'X = A60'
}

@test "every recorded expression gives HTCondor's value, but for the known misses" {
	# One run for each job, in which each expression is an attribute of its own slot.
	jq -s 'map(select(.value != "")) | group_by(.target)' "$CASES" >groups
	jq -r '.[] | @sh "printf %s \(.[0].target + "\nIsJob = true" | ltrimstr("\n")) >job",
		@sh "rc-rank --eval=X --job=job <<<\(map("\(.my)\nX = \(.expr)") | join("\n\n"))"' \
		groups >runs
	bash -e runs >values 2>warnings
	jq -nrR --slurpfile groups groups '[[$groups[][][]], [inputs]] | transpose[]
		| select(.[0].value != .[1]) | .[0].expr' <values >missed
	same "$(LC_ALL=C sort missed)" "$MISSED"
}

@test "what HTCondor could not parse is rejected" {
	jq -r 'select(.type == "parse-error").expr' "$CASES" >expressions
	[ -s expressions ]
	while IFS= read -r expression; do
		rejects ', at ' rc-rank --eval="$expression" <<<'A = 1'
	done <expressions
}

@test "what HTCondor could not evaluate is an error, with a warning" {
	jq -j 'select(.type == "eval-failure") | (.expr, .my, .target) + "\u0000"' "$CASES" >cases
	[ -s cases ]
	while read -rd '' expression && read -rd '' my && read -rd '' target; do
		printf '%s\n' "${target:-A = 1}" >job
		warns 'in a circle' rc-rank --eval="$expression" --job=job <<<"${my:-A = 1}"
		# shellcheck disable=SC2154 # set by warns
		same "$out" error
	done <cases
}

@test "a circle through a function or a list ends" {
	for circle in 'eval("X")' 'strcat(X)' 'sum({X})' 'countMatches(X, {[]})' 'Lists.a'; do
		warns 'in a circle' rc-rank --eval=X <<<"X = $circle"$'\nLists = {Lists, Lists}'
	done
}

@test "expressions too deep, long or large are rejected" {
	rejects 'nested too deeply' rc-rank --eval=X <<<"X = $(repeat 100000 '(')"
	rejects 'too long a chain' rc-rank --eval=X <<<"X = $(repeat 100000 1+)1"
	rejects 'too large' rc-rank --eval=X <<<"X = {$(repeat 300000 1,)1}"
}

@test "references, strings and lists that double at each step are too much work" {
	rejects 'too much work' rc-rank --eval=X < <(doubling 1 '@ + @')
	rejects 'too much work' rc-rank --eval=X < <(doubling '"ab"' 'strcat(@, @)')
	rejects 'too much work' rc-rank --eval=X < <(doubling 1 'evalInEachContext((@), {[], []})')
}

@test "a large value counts as work each time that it is used" {
	large="S = \"$(repeat 1000000 a)\""$'\n'"G = [a = S]"
	rejects 'too much work' rc-rank --eval=X <<<"$large"$'\n'"X = {$(repeat 9999 G,)G}.a"
	rejects 'too much work' rc-rank --eval=X <<<"$large"$'\n'"X = member(1, {$(repeat 9999 S,)S})"
	rejects 'too much work' rc-rank --eval='regexp("a*[bc]", S)' <<<"$large"
}
