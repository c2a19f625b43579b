#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Every reader and writer, when the machine lets it down.
load ../helper

# INPUT COMMAND...: each succeeds, with the input as the file "in".
USES='
requests.json rc-parse in
pod.json rc-parse in
container.json rc-parse --merge defaults.json in
train.yaml rc-parse in
align.cwl rc-parse in
sort.wdl rc-parse in
job.sh rc-parse in
job.sub rc-parse in
dump.txt rc-parse in
condor-pool.json rc-parse in
requests.json rc-to-sbatch in
coupled.json rc-to-sbatch --format=script in
requests.json rc-to-classad --executable=job.sh in
cluster.json rc-check-hetjob --cluster=in --fix --explain --format=json coupled.json
cluster-limits.json rc-check-hetjob --cluster=in --user=alice coupled.json
policy.json rc-policy --policy=in --user=alice eight.json
policy.json rc-policy --emit=condor in
policy.json rc-policy --emit=slurm in
slots.ads rc-rank --job=job.ad --config=negotiator.conf --explain in
slots.ads rc-rank --check --job=job.ad in
condor-pool.json rc-rank --eval=regexp("^slot1",Name) in
negotiator.conf rc-rank --job=job.ad --config=in --format=json slots.ads
busy.json rc-glue --site=S in
busy.json rc-glue --site=S --format=xml in
busy.json rc-glue --site=S --format=json in
glue.ldif rc-glue --query --request=eight.json in
glue.json rc-glue --query --format=json in
'

# for_each_use FUNCTION: calls it with each command, whose right output is in the file "whole".
for_each_use() {
	local input words
	cp "$ROOT"/man/examples/* "$ROOT"/tests/data/saved/* .
	head -n 5 "$ROOT/tests/data/saved/requests.json" >requests.json
	cat "$ROOT"/tests/data/load/{config,nodes,partitions,jobs}.txt >dump.txt
	export SOURCE_DATE_EPOCH=0
	while read -r input words <&4; do
		[[ $input ]] || continue
		read -ra words <<<"$words"
		cp "$input" in
		echo "${words[*]}, on $input"
		"${words[@]}" >whole
		[[ -s whole ]]
		"$1" "${words[@]}"
	done 4<<<"$USES"
}

on_full_device() {
	"$@" >/dev/full 2>err && status=0 || status=$?
	same "$status" 2
	holds "$(<err)" 'cannot write the output: No space left'
}

@test "a full disk is an error" {
	for_each_use on_full_device
}

on_filling_file() {
	printf '%1019s\n' earlier | tee before >file
	(trap '' XFSZ && ulimit -f 1 && "$@" 2>&1 >>file) | cat >err && status=0 || status=$?
	same "$status" 2
	holds "$(<err)" 'cannot write the output'
	cmp before file
}

@test "a disk that fills in mid-record keeps none of that record" {
	for_each_use on_filling_file
}

on_closed_pipe() {
	rm -f pipe && mkfifo pipe
	# shellcheck disable=SC2094 # the reader is there only to let the writer open it
	exec 7<>pipe 8>pipe 7<&-
	env --default-signal=PIPE "$@" >&8 2>err && status=0 || status=$?
	same "$(kill -l "$status")" PIPE
	env --ignore-signal=PIPE "$@" >&8 2>err && status=0 || status=$?
	same "$status" 2
	holds "$(<err)" 'cannot write the output: Broken pipe'
}

@test "a closed pipe ends a command by its signal, or else with a message" {
	for_each_use on_closed_pipe
}

on_cut_input() {
	local text
	IFS= read -rd '' text <in || true
	for ((cut = 1; cut < ${#text} - 2; cut += ${#text} / 15 + 1)); do
		printf %s "${text:0:cut}" >in
		"$@" >out 2>err && status=0 || status=$?
		[[ $status == [01] || ($status == 2 && -s err) ]] || fail "cut at $cut: exit $status"
		[[ ! -s out || -z $(tail -c 1 out) ]] || fail "cut at $cut: half a line"
		# JSON shows where it was cut, unless between two records.
		[[ $text != ['[{']* || ${text:cut-2:3} == *$'\n{'* || ${text:cut:2} == $'\n{' ]] ||
			same "$status at $cut" "2 at $cut"
	done
}

@test "input cut short ends cleanly, and cut JSON is an error" {
	for_each_use on_cut_input
}

# RC_STARVINGS=100000 tries every allocation.
on_failed_allocation() {
	local starve=$RC_BUILD/faults/starve.so total
	LD_PRELOAD=$starve RC_STARVE=0 "$@" >out 2>err
	total=$(<allocations)
	((total > 0))
	for ((doomed = 1; doomed <= total; doomed += total / ${RC_STARVINGS:-25} + 1)); do
		LD_PRELOAD=$starve RC_STARVE=$doomed "$@" >out 2>err && status=0 || status=$?
		if ((status == 0)); then
			cmp out whole
		else
			[[ $status == 2 && $(<err) == *memory* ]] &&
				cmp out <(head -n "$(wc -l <out)" whole)
		fi || fail "allocation $doomed of $total: exit $status" "$(<err)"
	done
}

# bats test_tags=slow
@test "a failed allocation ends with a message, after whole lines only" {
	[ -z "${RC_COVERAGE:-}" ] || skip 'gcov does not survive one'
	for_each_use on_failed_allocation
}
