#!/usr/bin/env bats
# rc-rank against what a real negotiator chose.  data/rank holds a few of the runs, trimmed.
load ../../helper

# configure FOLDER RUN: sets $configs to the negotiator's files in a run named LAYER+...--WORKLOAD.
configure() {
	local layer layers=${2%--*}
	configs=()
	for layer in ${layers//+/ }; do
		[[ ! -f $1/layers/$layer/negotiator.conf ]] || configs+=(--config="$1/layers/$layer/negotiator.conf")
	done
}

# by_arithmetic RUN NODE...: the nodes that tie for first, after jobs have gone to those given.
by_arithmetic() {
	local std='std1 std2 std3' big='big1 big2' node nodes jobs fewest=99 best=()
	case $1 in
	# It packs: the least memory wins, and then the fewest free cores.
	default--*) nodes=${2:-$std} ;;
	# A bonus that is lost in a float, a faster disk, or no rank on the big nodes.
	*disk-* | plus-one-at-* | *-on-big+* | *big-lacks-*) nodes=$std ;;
	thread-*--trickle-*) nodes="$big $std" ;;
	*--trickle-small) nodes=$std ;;
	*) nodes=$big ;;
	esac
	# Among those, a busy core outweighs all else.
	for node in $nodes; do
		jobs=" ${*:2}" jobs=${jobs//$node/+} jobs=${jobs//[^+]/}
		((${#jobs} >= fewest)) || fewest=${#jobs} best=()
		((${#jobs} > fewest)) || best+=("$node")
	done
	# The bonus breaks a tie for a large job.  For a small one it is 0, or too small for a float.
	[[ $1 != thread-*-big || ${best[0]} != big* ]] || best=("${best[@]/std?/}")
	# shellcheck disable=SC2048,SC2086 # without the empty ones
	echo ${best[*]}
}

# replay FOLDER: each job that was placed alone, against the slots as they were then.
replay() {
	local path run job node placed best
	for path in "$1"/runs/*--{one,trickle}-*; do
		run=${path##*/} placed=()
		configure "$1" "$run"
		awk -v RS= '{ match($0, /(^|\n)ClusterId = [0-9]+/)
			id = substr($0, RSTART, RLENGTH); sub(/.* /, "", id); print >(id ".0.ad") }' "$path/jobs.long"
		while read -r job _ _ node; do
			best=$(rc-rank --job="$job.ad" "${configs[@]}" "$path/step-${job%.0}.slots" |
				sed -n 's/^\* slot1@\([^.]*\).*/\1/p' | sort | paste -sd' ')
			holds "$run $job: $best" " $node"
			same "$run $job: $best" "$run $job: $(by_arithmetic "$run" "${placed[@]}")"
			placed+=("$node")
			echo "$run $job"
		done < <(tail -n +2 "$path/placements.tsv")
	done
}

replays() {
	replay "$2" >replayed
	same "$(wc -l <replayed)" "$1"
}

@test "in the sample runs, the best are as arithmetic says, and the negotiator chose one of them" {
	replays 10 "$ROOT/tests/data/rank"
}

@test "so it is in every recorded run that placed one job at a time" {
	[[ -d $CORPUS/condor/steer ]] || skip 'no corpus'
	replays 75 "$CORPUS/condor/steer"
}

@test "a pool's -long and -json ads give the same result" {
	local steer=$CORPUS/condor/steer file path form
	[[ -d $steer ]] || skip 'no corpus'
	for file in "$steer"/runs/*/slots.json; do
		path=${file%/*}
		configure "$steer" "${path##*/}"
		awk -v RS= 'NR == 1' "$path/jobs.long" >job.ad
		for form in long json; do
			rc-rank --job=job.ad "${configs[@]}" --format=json "$path/slots.$form" >"$form"
		done
		same "$(<json)" "$(<long)"
		same "$(wc -l <long)" "$(grep -c '^Name = ' "$path/slots.long")"
	done
}
