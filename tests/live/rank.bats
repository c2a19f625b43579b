#!/usr/bin/env bats
# lab: condor-lab pools/rank
# shellcheck disable=SC2034,SC2154 # helper.bash reads seed, and sets picked and out
# RC_SEED and RC_TRIALS give other trials, and more of them.
load ../helper
load pools/pool

# rank SLOT JOB: sets $rank to a new expression, in which the two ads have those names.
rank() {
	local terms=() i
	for i in 0 1; do
		# Only n2 and n3 have a consumption policy, which rounds the request for memory up.
		pick 1 "$1.Fast" "(!$1.Fast)" "$1.Sparse" "$1.Order" "$1.Order % 2" "$1.Order / 4.0" \
			"($1.Order > 2)" "$1.Cpus" "$2.RequestMemory" "($1.Fast ? 1 : error)"
		terms[i]=$picked
	done
	pick "${terms[0]}" "-${terms[0]}" "${terms[0]} - ${terms[1]}" "16777214 + ${terms[0]}" \
		"16777216 + ${terms[0]}" "-33554432 - ${terms[0]}" "1e8 * ${terms[0]} + ${terms[1]}"
	rank=$picked
}

# slots_show JOBS: writes the slots, and tells whether they account for so many running jobs.
slots_show() {
	condor_status -long >slots
	awk -v RS= -v jobs="$1" '/\nPartitionableSlot = true/ { match($0, /\nCpus = [0-9]+/); used += 64 - substr($0, RSTART + 8, RLENGTH - 8) }
		/\nActivity = "Busy"/ { busy++ } END { exit used != jobs || busy != jobs }' slots
}

# chosen_for CLUSTER: sets $chosen to the slot of the negotiator's first match.
chosen_for() {
	chosen=$(awk -v job="$1.0" '$3 == "Matched" && $4 == job { print $NF; exit }' "$NEGOTIATOR_LOG")
	[[ $chosen ]]
}

@test "under fresh ranks, the negotiator's choice is among the best" {
	local seed=${RC_SEED:-1} trials=${RC_TRIALS:-6} trial level job best narrowed=0
	for ((trial = 0; trial < trials; trial++)); do
		for level in PRE POST; do
			rank MY TARGET
			echo "NEGOTIATOR_${level}_JOB_RANK = $rank"
		done >/lab/files/ranks.conf
		# The jobs of earlier trials must stay, for slots_show to count them.
		echo 'NEGOTIATOR_CONSIDER_PREEMPTION = false' >>/lab/files/ranks.conf
		reconfigure negotiator
		rank TARGET MY
		pick "$rank" 0
		eventually slots_show "$trial"
		job=$(submit alice "executable=/bin/sleep;arguments=600;request_disk=1024;request_memory=100;rank=$picked")
		eventually chosen_for "$job"
		condor_q -long "$job" >job.ad
		try 0 rc-rank --job=job.ad --config=/lab/files/ranks.conf --format=json slots
		best=$(jq -r 'select(.best).name' <<<"$out" | xargs)
		echo "$(paste -sd';' /lab/files/ranks.conf); Rank = $picked: $chosen of $best"
		holds " $best " " $chosen "
		(($(wc -w <<<"$best") >= 5)) || narrowed=$((narrowed + 1))
	done
	((2 * narrowed > trials)) || fail "only $narrowed of $trials trials ruled out any node"
}
