#!/usr/bin/env bats
# shellcheck disable=SC2017,SC2034,SC2089,SC2090,SC2154 # whole multiples; helper.bash has the rest
# Seeded properties, checked with the shell's own 64-bit arithmetic.
load ../helper

# Writes requests, and beside them their numbers.  A third lie at or next to a whole MiB a CPU.
make_amounts() {
	local seed=$1 drawn i ram vcpus tasks time
	for ((i = 0; i < 1500; i++)); do
		draw 128 && vcpus=$((drawn + 1))
		draw 16 && tasks=$((drawn + 1))
		draw 1000000 && time=$((drawn + 1))
		draw $((1 << 30)) && ram=$drawn
		draw $((1 << 22)) && ram=$((ram << 22 | drawn))
		draw 52 && ram=$(((ram >> drawn) + MiB))
		draw 9 && ((drawn > 2)) || ram=$((ram / (MiB * vcpus) * MiB * vcpus + MiB * vcpus + drawn - 1 + (vcpus == 1) * MiB))
		echo "{\"ram\":$ram,\"vcpus\":$vcpus,\"tasks_per_node\":$tasks,\"time\":$time}" >&3
		echo "$ram $vcpus $tasks $time"
	done 3>requests.json >numbers
}

check_amounts() {
	local ram vcpus tasks time flags over count=0
	paste -d ' ' numbers flags >both
	while read -r ram vcpus tasks time flags; do
		if [[ $flags =~ --mem-per-cpu=([0-9]+)M ]]; then
			over=$((BASH_REMATCH[1] * MiB * vcpus - ram))
			((over >= 0 && over < vcpus * MiB)) || fail "$ram bytes: $flags"
		else
			[[ $flags =~ --mem=([0-9]+)M ]]
			over=$((BASH_REMATCH[1] * MiB - ram * tasks))
			((over >= 0 && over < MiB)) || fail "$ram bytes: $flags"
		fi
		[[ $flags =~ --time=([0-9]+)-(..):(..):00 ]]
		over=$(((BASH_REMATCH[1] * 1440 + 10#${BASH_REMATCH[2]} * 60 + 10#${BASH_REMATCH[3]}) * 60 - time))
		((over >= 0 && over < 60)) || fail "$time seconds: $flags"
		count=$((count + 1))
	done <both
	same "$count" 1500
}

@test "what is granted is never under the request, and over it by less than one unit a CPU" {
	make_amounts 1
	for mode in auto per-cpu per-node; do
		rc-to-sbatch --memory=$mode requests.json >flags
		check_amounts
	done
}

round_trips() {
	local seed=$1 picked i part options words first second line written=0
	for ((i = 0; i < 60; i++)); do
		words=()
		for ((part = 0; part <= i % 3; part++)); do
			((part == 0)) || words+=(:)
			for options in '-n6 -n1' '-N2 -N1-3 -N1,2' '-c3 --cpus-per-gpu=2' '-t90 -t1-2 -t0' '-Aa -Ab' \
				'--mem=1025K --mem=0 --mem-per-cpu=3G' '-Gt4:2 --gres=gpu:1,mps:5 --gpus-per-node=2' \
				'-xn[1-2] -wn3' '-Ca&b --exclusive -La:2,b' "-Jit's -J\"#\\ -oa#b --site=x" '--tmp=1G'; do
				set -f
				# shellcheck disable=SC2086 # a list of words
				pick $options '' ''
				words+=(${picked:+"$picked"})
			done
		done
		first=$(args "${words[@]}" 2>/dev/null) || { same "$?" 2; continue; }
		same "$(rc-parse <<<"$first")" "$first"
		line=$(rc-to-sbatch <<<"$first" 2>/dev/null) || { same "$?" 1; continue; }
		eval "words=($line)"
		second=$(args "${words[@]}")
		same "$(rc-to-sbatch <<<"$second")" "$line"
		script "$(rc-to-sbatch --format=script <<<"$second")"
		same "$(rc-parse job.sh)" "$second"
		# Between components, memory may have had to change its form, and licenses their place.
		((part == 1)) || first=${first//ram_per_node/ram_per_cpu} second=${second//ram_per_node/ram_per_cpu}
		echo "$first" >>firsts
		echo "$second" >>seconds
		written=$((written + 1))
	done
	((written >= 40)) || fail "only $written of 60 were sound"
	jq -c 'del(.components[]? | .ram_per_cpu, .licenses)' firsts >expected
	same "$(wc -l <expected)" "$written"
	jq -c 'del(.components[]? | .ram_per_cpu, .licenses)' seconds | diff expected -
}

@test "parse, write, parse is stable, as a line and as a script" {
	round_trips 2
}
