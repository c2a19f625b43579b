#!/usr/bin/env bats
# lab: slurm-lab clusters/classes
# shellcheck disable=SC2154 # helper.bash sets out and err
# rc-policy with --cluster: the filter and the script decide alike, and Slurm then keeps the limits.
load ../helper
load clusters/policy

POLICY=$ROOT/tests/live/clusters/classes/policy.json

# classes [JSON...]: enforces these, or else the site's three.
classes() {
	{ scontrol show config && scontrol show nodes && scontrol show partitions; } | rc-parse >cluster.json
	if (($#)); then jq -s '{classes: .}' <<<"$*"; else cat "$POLICY"; fi >policy.json
	enforce --cluster=cluster.json policy.json
}

# given JOB: its nodes, the most CPUs, MiB and GPUs on any of them, its tasks and its time.
given() {
	scontrol -d show job "$1" | awk '
		function most(a, b) { return a + 0 > b + 0 ? a + 0 : b + 0 }
		function after(key) { return match($0, key "[^ (]*") ? substr($0, RSTART + length(key), RLENGTH - length(key)) : "" }
		/^ *NodeList=/ { nodes = after("NodeList=") }
		/TimeLimit=/ { time = after("TimeLimit=") }
		/NumTasks=/ { tasks = after("NumTasks=") }
		/CPU_IDs=/ {
			count = 0
			for (i = split(after("CPU_IDs="), runs, ","); i; i--) count += split(runs[i], ends, "-") == 2 ? ends[2] - ends[1] + 1 : 1
			cpus = most(cpus, count); mib = most(mib, after("Mem=")); gpus = most(gpus, after("gpu:a100:"))
		}
		END { print nodes, cpus, mib, gpus, tasks, time }'
}

has_ended() {
	[[ ! $(squeue -h) ]]
}

# fates [USER] <lines of "options|pattern": the pattern is for what the job is given, or for the refusal.
# The filter must say the same as the script.
fates() {
	local user=${1:-bob} line pattern options job ours
	while IFS='|' read -r line pattern; do
		echo "$line"
		read -ra options <<<"$line"
		ours=$(args "${options[@]}" | or_no rc-policy --policy=policy.json --cluster=cluster.json --user="$user" 2>&1 >/dev/null)
		if job=$(lab-as "$user" salloc --no-shell --immediate=60 "${options[@]}" 2>&1 </dev/null); then
			out=$(given "$(grep -oP 'Granted job allocation \K\d+' <<<"$job")")
			scancel -u "$user"
			eventually has_ended
		else
			out=$job
		fi
		same "$(sed -n 's/^salloc: \(error: \)\?\(no class\|cannot tell\|to keep\)/\2/p' <<<"$job")" "${ours#*: *: *: }"
		# shellcheck disable=SC2053 # it is a pattern
		[[ $out == *$pattern* ]] || fail "     got: $out" "expected: $pattern"
	done
}

@test "under three plain classes, everyday jobs run as they are, on their own kind of node" {
	classes
	fates <<-'END'
		-N2 --exclusive|c?[1-4]-[1-4]? 32 64000 0 2 01:00:00
		-p cpu --mem=0|c[1-4] 32 128000 0
		-n128 --mem-per-cpu=2G|c?1-4? 32 65536 0 128
		-n8 --gpus-per-task=1|g?1-2? 4 8000 4 8
		--gpus=8|g?1-2? 2 4000 4
		-p gpu --gres=gpu:2|g[12] 16 120000 2
		-p gpu --exclusive|g[12] 64 * 4 1
		--mem=300G|m1 2 307200 0
		--gres=gpu:5|gpu: gpus 5 is over the limit of 4
		-p cpu --mem=300G|bigmem: it has no node in partition cpu
	END
}

@test "where the placement is open, the job is spread until it is within the limit" {
	classes '{"name":"c","max":{"vcpus":10,"ram":"40GB","gpus":2,"nodes":3}}'
	fates <<-'END'
		-n10|10 20000 0 10
		-n19|10 20000 0 19
		-p bare -n12 --mem-per-cpu=10G|4 40960 0 12
		--gpus=4|g?1-2? 2 4000 2
		-n4 --gpus-per-task=1|g?1-2? 2 4000 2 4
		-n8 --ntasks-per-gpu=2|g?1-2? 4 8000 2 8
		-n31|c: it has too few nodes for the job
		-n20 --gpus=1|c: it has too few nodes for the job
		-N4|nodes 4 is over the limit of 3
		--exclusive|vcpus 32 is over the limit of 10
		-c6 --hint=nomultithread|vcpus 12 is over the limit of 10
	END
	job=$(held bob -n19)
	update bob "$job" Name=other
	runs_on '.*' "$job"
	same "$(field "$job" NumTasks)" 19
}

@test "a limit on nodes leaves the placement to Slurm, and sends no job to the large nodes" {
	classes '{"name":"c","nodes":["c*"],"max":{"ram":"120GB","nodes":3}}' '{"name":"m","nodes":["m1"],"above":{"ram":"120GB"}}' \
		'{"name":"g","nodes":["g?"],"above":{"gpus":0}}'
	fates <<-'END'
		-n8|c[1-4] 8 16000 0 8
		-n64|c?[1-4][-,][1-4]? 32 64000 0 64
		-n48 --mem-per-cpu=5G|c?[1-4][-,][1-4]? 24 122880 0 48
		-n97 -p cpu|c: it has too few nodes for the job
	END
	same "$(field "$(held bob -n8 2>/dev/null)" NumNodes)" 1-3
}

@test "a job that states no memory or time ends up within its class" {
	classes '{"name":"c","max":{"ram":"40GiB","time":"1h"}}'
	fates <<-'END'
		-p bare -c1|c[1-4] 2 40960 0 1 01:00:00
		-p bare --exclusive|c[1-4] 32 40960 0 1 01:00:00
		-c1|2 4000 0 1 01:00:00
		-c30|30 40960 0 1
		-p gpu -G1|40960 1
		-p bare --mem=0|ram 128000 MiB is over
	END
	classes '{"name":"c","max":{"ram_per_cpu":"1GiB"}}'
	fates <<-'END'
		-p bare -c4|4 4096 0
		-c4 --mem=4G|4 4096 0
		-c4 --mem=5G|ram_per_cpu 1280 MiB is over the limit of 1024 MiB
	END
}

@test "a limit of 40GB admits 40GB, however that is rounded, and gives no more" {
	classes '{"name":"c","max":{"ram":"40GB"}}'
	fates <<-END
		--mem=40GB|2 40960 0
		$(rc-to-sbatch <<<'{"ram":"40GiB","vcpus":3}')|4 40960 0
		-c1 --mem-per-cpu=30G|2 30720 0
		-c3 --mem-per-cpu=13655|ram 40965 MiB is over
	END
}

@test "classes name partitions, accounts and Unix groups" {
	classes '{"name":"anyone","max":{"vcpus":2}}' '{"name":"bare","partitions":["bare"],"max":{"vcpus":4}}' \
		'{"name":"paid","accounts":["Physics"],"max":{"vcpus":6}}' '{"name":"staff","unix_groups":["alice"]}'
	fates bob <<-'END'
		-c4|bare: only for partition bare; paid: only for account Physics; staff: only for Unix group alice
		-c4 -p bare|c[1-4] 4
		-c6 -A physics|6 12000
	END
	fates alice <<<'-c8|8 16000'
	job=$(held bob -c4 -p cpu,bare)
	same "$(field "$job" Partition)" bare
	refuses 'only for partition bare' update bob "$job" Partition=cpu
	refuses 'only for account Physics' update bob "$(held bob -c6 -A physics)" Account=other
}

@test "an update is judged with the hardware and the defaults" {
	classes '{"name":"c","max":{"vcpus":32,"ram":"125GiB"}}'
	job=$(held bob -p cpu --exclusive)
	update bob "$job" Partition=all
	runs_on 'c[1-4]' "$job"
	refuses 'vcpus 64 is over' update bob "$(held bob -p cpu --exclusive)" Partition=gpu
	refuses 'ram 163840 MiB is over' update bob "$(held bob -c4 --mem-per-cpu=20G)" CPUsPerTask=8
}
