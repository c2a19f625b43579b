#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# rc-policy without a scheduler: the filter, and the checks on a policy.
load ../../helper

EXAMPLE=$ROOT/man/examples/policy.json

# verdict USER REQUEST [POLICY]: admitted, doubt or refused.
verdict() {
	local message status=0
	message=$(rc-policy --policy=<(printf %s "${3:-$(<"$EXAMPLE")}") --user="$1" <<<"$2" 2>&1 >passed) || status=$?
	case $status:$message in
	0:) [[ ! -s passed ]] || echo admitted ;;
	0:*'cannot tell'*) echo doubt ;;
	1:*'no class takes the job'*) echo refused ;;
	*) echo "exit $status: $message" ;;
	esac
}

# verdicts [POLICY]: reads lines of VERDICT USER REQUEST.
verdicts() {
	while read -r expected user request; do
		same "$(verdict "$user" "$request" "${1:-}") $user $request" "$expected $user $request"
	done
}

check() {
	rc-policy --check <<<"$1"
}

@test "max is inclusive, above is exclusive, and groups keep their case" {
	verdicts <<-'END'
		admitted bob {}
		admitted bob {"vcpus":10,"ram":"40GiB"}
		refused bob {"vcpus":11}
		refused bob {"ram":42949672961}
		admitted alice {"ram":42949672961}
		refused Alice {"ram":42949672961}
		admitted dave {"vcpus":36,"ram":"1TiB"}
		refused dave {"vcpus":37,"ram":"1TiB"}
		refused dave {"ram":"1048577MiB"}
		refused alice {"vcpus":20,"ram":"40GiB"}
		refused alice {"vcpus":20}
		refused bob {"ram":"100GiB","account":"groupM"}
	END
}

@test "a node's share counts, however it is spelled" {
	verdicts <<-'END'
		admitted bob {"vcpus":10,"ram_per_cpu":"4GiB"}
		refused bob {"vcpus":10,"ram_per_cpu":"4097MiB"}
		admitted bob {"nodes":50,"tasks_per_node":2,"vcpus":5,"ram":"20GiB"}
		refused bob {"nodes":50,"tasks_per_node":3,"ram":"20GiB"}
		refused bob {"nodes":1,"gpus":3,"ram_per_gpu":"14GiB"}
		doubt bob {"gpus":3,"ram_per_gpu":"14GiB"}
		refused bob {"gpus_per_node":3,"vcpus_per_gpu":4}
		refused bob {"min_cpus_per_node":11}
		admitted bob {"components":[{"vcpus":10},{"vcpus":10}]}
		refused bob {"components":[{"vcpus":1},{"vcpus":11}]}
	END
	verdicts '{"classes":[{"name":"c","max":{"gpus":2,"disk":"1GiB","time":"1h"}}]}' <<-'END'
		admitted bob {"gpus":2,"disk":"1GiB","time":3600}
		refused bob {"gpus":3,"tasks":1}
		doubt bob {"gpus":3}
		refused bob {"gres":{"gpu:a":2,"gpu:b":1}}
		refused bob {"nodes":1,"tasks":3,"gpus_per_task":1}
		admitted bob {"nodes":2,"gpus":3}
		doubt bob {"nodes":2,"gpus":4}
		refused bob {"nodes":2,"gpus":5}
		refused bob {"tasks":2,"gpus":5}
		refused bob {"nodes":1,"tasks":5,"tasks_per_gpu":2}
		doubt bob {"gpus_per_socket":1}
		refused bob {"disk":1073741825}
		refused bob {"time":3601}
		refused bob {"time":"unlimited"}
	END
}

@test "a bound in GB is binary, as a job's is in both schedulers" {
	verdicts '{"classes":[{"name":"c","max":{"ram":"40GB","disk":"1 tb"}}]}' <<-'END'
		admitted bob {"ram":"40GiB","disk":"1TiB"}
		refused bob {"ram":"40961MiB"}
	END
	gives '' check '{"classes":[{"name":"a","max":{"ram":"40GB"}}]}'
}

@test "classes bound nodes and memory per CPU, and name partitions, accounts and Unix groups" {
	verdicts '{"classes":[{"name":"c","max":{"nodes":2,"ram_per_cpu":"2GiB"}}]}' <<-'END'
		admitted bob {"nodes":2,"vcpus":4,"ram_per_node":"8GiB"}
		admitted bob {"nodes":2,"tasks":9,"vcpus":2,"ram":"4GiB"}
		refused bob {"nodes":3}
		doubt bob {"tasks":3}
		refused bob {"vcpus":4,"ram":"8193MiB"}
		refused bob {"ram_per_cpu":"2049MiB"}
	END
	verdicts '{"classes":[{"name":"c","partitions":["p"],"accounts":["Lab"]}]}' <<-'END'
		admitted bob {"partitions":["q","p"],"account":"LAB"}
		refused bob {"partitions":["P"],"account":"lab"}
		refused bob {"partitions":["p"],"account":"other"}
		doubt bob {"partitions":["p"]}
		doubt bob {"account":"lab"}
	END
	verdicts '{"classes":[{"name":"c","unix_groups":["root"]}]}' <<<$'admitted root {}\nrefused nobody {}'
	rejects 'has no group "no such group"' check '{"classes":[{"name":"c","unix_groups":["no such group"]}]}'
	rejects 'partitions: must have 1 to' check '{"classes":[{"name":"c","partitions":[]}]}'
}

@test "with a cluster, the filter closes what a request leaves open, and says so" {
	echo '{"nodes":[{"names":"n[1-4]","cpus":16,"ram":"64GiB"}],"qos":[{"name":"brief","per_job":{"time":"20m"}}]}' >cluster.json
	echo '{"classes":[{"name":"c","max":{"vcpus":8,"ram":"40GiB","time":"1h"}}]}' >policy.json
	set -- rc-policy --policy=policy.json --cluster=cluster.json --user=bob
	gives '{"ram_per_node":1073741824,"time":60}' "$@" <<<'{"ram_per_node":"1GiB","time":60}'
	warns 'gets --nodes=3 --ntasks-per-node=7 --mem=40960M --time=60' "$@" <<<'{"tasks":20}'
	same_json "$out" '{"tasks":20,"nodes":3,"tasks_per_node":7,"ram_per_node":42949672960,"time":3600}'
	gives "$out" "$@" <<<"$out"
	warns 'gets --time=20' "$@" <<<'{"ram":"1GiB","qos":"brief"}'
	try 1 "$@" <<<'{"ram":{"expr":"X"}}'
	gives '{"vcpus":16}' "$@" --user=root <<<'{"vcpus":16}'
	echo '{"cluster":"cluster.json","policy":"policy.json"}' >profile.json
	warns 'gets --time=60' rc-policy --profile=profile.json --user=bob <<<'{"ram":"1GiB"}'
}

# both_say TEXT JOB_DESC OPTION...: the filter and the script, on the job as each is shown it.
both_say() {
	rc-policy --emit=slurm --cluster=cluster.json policy.json >job_submit.lua 2>/dev/null
	same "$(lua5.1 "$ROOT/tests/slurmctld.lua" job_submit.lua <<<"$2" | sed 's/.*\(gets\|the job:\) //')" "$1"
	same "$(args "${@:3}" | or_no rc-policy --policy=policy.json --cluster=cluster.json --user=alice 2>&1 >/dev/null |
		sed 's/.*\(gets\|the job:\) //')" "$1"
}

# Slurm 26.05 charged 66 CPUs for 63 tasks on three nodes, and 64 on four.
@test "a job is reshaped no more than its class needs, and within the CPUs of its QOS" {
	jq -n '{config: {select_options: ["CR_CORE_MEMORY"], enforce: ["limits"], ram_per_cpu: "2000M"}, partitions: [{name: "p"}],
		nodes: [{names: "n[1-98]", cpus: 32, threads: 2, ram: "125G"}, {names: "n99", cpus: 64, threads: 2, ram: "999G", features: ["big"]}],
		qos: [{name: "long", per_user: {cpu: 64}}]}' >cluster.json
	echo '{"classes":[{"name":"c","nodes":["n[1-98]"],"max":{"ram":"120GB","nodes":4}},
		{"name":"m","nodes":["n99"],"above":{"ram":"120GB"}}]}' >policy.json
	both_say '--nodes=1-4 --use-min-nodes' '{num_tasks=64}' -n64
	both_say '--nodes=2-4' '{num_tasks=64, min_nodes=2, max_nodes=9}' -n64 -N2-9
	both_say '--nodes=3 --ntasks-per-node=21' '{num_tasks=63, min_mem_per_cpu=5120}' -n63 --mem-per-cpu=5G
	both_say '--nodes=4 --ntasks-per-node=16' '{num_tasks=63, min_mem_per_cpu=5120, qos="long"}' -n63 --mem-per-cpu=5G -q long
	both_say "c: it has no node with the job's features or type of GPU; m: ram 4000 MiB is not above 122880 MiB (120GB)" \
		'{features="big"}' -C big
	warns 'gets --nodes=1-2 --use-min-nodes' rc-policy --policy=policy.json --user=alice \
		--cluster=<(jq '.partitions[0].max_nodes = 2' cluster.json) <<<'{"tasks":8}'
	same_json "$out" '{"tasks":8,"nodes":1,"max_nodes":2,"use_min_nodes":true}'
	while read -r counts request; do
		try 0 rc-policy --policy=policy.json --user=alice --cluster=cluster.json <<<"{\"node_counts\":\"$counts\",$request}"
		jq -c '[.nodes, .max_nodes, .node_counts]' <<<"$out"
	done >narrowed <<-'END'
		2,4,8 "tasks":64
		1-9:2 "tasks":9
		2,4,8 "tasks":63,"ram_per_cpu":"5G"
	END
	same "$(xargs <narrowed)" '[2,4,2,4] [1,3,1-4:2] [4,null,null]'
}

@test "with a cluster, --check names the nodes and partitions that it lacks" {
	echo '{"config":{},"nodes":[{"names":"n[1-4]","cpus":1}],"partitions":[{"name":"p"}]}' >cluster.json
	warns 'has no node N5, gpu*' rc-policy --check --cluster=cluster.json \
		<<<'{"classes":[{"name":"c","nodes":["N[1-5]","n?","gpu*"],"partitions":["p","q"],"accounts":["a"]}]}'
	holds "$err" 'has no partition "q"'
	holds "$err" 'any user can name any account'
	echo '{"config":{"enforce":["associations"]},"nodes":[{"names":"n1","cpus":1}],"associations":[{"account":"lab","user":"alice"}]}' >cluster.json
	echo '{"cluster":"cluster.json"}' >profile.json
	echo '{"groups":{"g":["alice","alcie"]},"classes":[{"name":"c","nodes":["n2"],"accounts":["Lab","lba"]}]}' >policy.json
	warns 'has no node n2' rc-policy --check --profile=profile.json policy.json
	holds "$err" 'groups.g: the cluster has no user alcie'
	holds "$err" 'classes[0]: the cluster has no account lba'
}

@test "a record's names stay text in the script" {
	jq -n '"a\"]] \\ \n os.exit(3) --" as $odd | {nodes: [{names: "n[1-99]", cpus: 4, features: [$odd]}], partitions: [{name: $odd}]}' >cluster.json
	rc-policy --emit=slurm --cluster=cluster.json <<<'{"classes":[{"name":"c","max":{"vcpus":4}}]}' >job_submit.lua
	same "$(lua5.1 "$ROOT/tests/slurmctld.lua" job_submit.lua <<<'{shared=0}' | cut -f1)" admitted
}

@test "what depends on placement is doubt, unless every placement agrees" {
	verdicts <<-'END'
		admitted bob {"tasks":10}
		doubt bob {"tasks":11}
		refused bob {"tasks":2,"vcpus":11}
		admitted bob {"nodes":2,"tasks":11}
		doubt bob {"nodes":2,"tasks":20}
		refused bob {"nodes":2,"tasks":21}
		admitted bob {"tasks":1000,"tasks_per_node":10}
		doubt bob {"tasks":4,"ram":"20GiB"}
		admitted alice {"tasks":4,"ram":"20GiB"}
		doubt alice {"tasks":36,"ram":"2GiB"}
		doubt bob {"exclusive":true}
		doubt bob {"core_spec":1}
		refused bob {"exclusive":true,"vcpus":11}
	END
}

@test "an unknown amount is doubt, never 0" {
	verdicts <<-'END'
		doubt bob {"ram_per_node":{"expr":"TARGET.Memory"}}
		doubt bob {"ram_per_node":"all"}
		doubt bob {"vcpus":{"expr":"X"}}
		doubt bob {"tasks":{"expr":"X"}}
		doubt bob {"nodes":1,"tasks_per_node":{"expr":"X"}}
		refused bob {"vcpus":11,"ram":{"expr":"X"}}
		admitted bob {"disk":{"expr":"X"}}
	END
	verdicts '{"classes":[{"name":"a","max":{"ram":"1GiB"}},{"name":"b","above":{"ram":"1GiB"}}]}' <<<'admitted bob {"ram":{"expr":"X"}}'
}

@test "each run of a job needs a class, and a virtual machine counts with its own size" {
	verdicts <<-'END'
		admitted bob {"ram_per_node":"2G","retry_ram":"40G"}
		refused bob {"ram_per_node":"2G","retry_ram":"41G"}
		admitted alice {"ram_per_node":"2G","retry_ram":"41G"}
		refused alice {"vcpus":11,"ram_per_node":"2G","retry_ram":"41G"}
		doubt bob {"ram_per_node":"2G","retry_ram":{"expr":"RequestMemory * 4"}}
		admitted bob {"extra":{"condor":["universe = vm","vm_memory = 40960","vm_vcpus = 10"]}}
		refused bob {"ram":"1G","extra":{"condor":["universe = vm","vm_memory = 40961"]}}
		refused bob {"extra":{"condor":["universe = VM","vm_memory = 41GB"]}}
		refused bob {"extra":{"condor":["universe = vm","vm_vcpus = 11"]}}
		admitted bob {"extra":{"condor":["vm_vcpus = 11"]}}
	END
	verdicts '{"classes":[{"name":"c","max":{"disk":"1G"}}]}' <<<'refused bob {"disk":"1G","retry_disk":"2G"}'
}

# What Slurm 24.11 and 26.05 gave on a node of 16 CPUs, of which the system keeps 4, at 100 MiB each.
@test "a job that sets cores aside gets the whole node, where the site allows that" {
	jq -n '{config: {version: "26.05.1", scheduler_options: [], jobs_specialize: true, ram_per_cpu: "100M"},
		nodes: [{names: "n[1-99]", cpus: 12, threads: 2, spec_cpus: 4}], partitions: [{name: "p"}]}' >cluster.json
	while read -r field count cpus mib; do
		for limit in "vcpus $cpus" "ram $mib"; do
			jq -n "{classes: [{name: \"c\", max: {${limit% *}: 2}}]}" | sed 's/"ram": 2/"ram": "900M"/' >policy.json
			rc-policy --emit=slurm --cluster=cluster.json policy.json >job_submit.lua
			holds "$(lua5.1 "$ROOT/tests/slurmctld.lua" job_submit.lua <<<"{$field=$count, min_mem_per_cpu=100}")" "c: $limit "
			try 1 rc-policy --policy=policy.json --cluster=cluster.json --user=bob < <(args "--${field/_/-}=$count" --mem-per-cpu=100)
			holds "$err" "c: $limit "
		done
	done <<-'END'
		core_spec 0 16 1600
		core_spec 1 14 1400
		core_spec 3 12 1000
		thread_spec 1 12 1200
	END
	try 0 rc-policy --policy=policy.json --cluster=<(jq 'del(.config.jobs_specialize)' cluster.json) --user=bob <<<'{"core_spec":1}'
	refuses 'before 26.05' rc-policy --emit=slurm --strict --cluster=<(sed s/26.05/24.11/ cluster.json) policy.json
}

@test "--on-doubt passes, holds or refuses, always with a message" {
	set -- rc-policy --policy="$EXAMPLE" --user=bob
	warns 'vcpus on a node may be over the limit of 10' "$@" <<<'{"tasks":11}'
	same "$out" '{"tasks":11}'
	warns 'held' "$@" --on-doubt=hold <<<'{"tasks":11}'
	same "$out" '{"tasks":11,"hold":true}'
	try 1 "$@" --on-doubt=refuse <<<'{"tasks":11}'
	holds "$out" '{"refused":"cannot tell'
}

@test "a refusal names the limit and both numbers, and travels down the pipe" {
	try 1 rc-policy --policy="$EXAMPLE" --user=alice <<<'{"vcpus":20,"ram":"10GiB"} {"refused":"before"} {"vcpus":1}'
	reason='no class takes the job: regular: vcpus 20 is over the limit of 10; memory: ram 10240 MiB is not above 40960 MiB (40GiB)'
	same "$out" "{\"refused\":\"$reason\"}"$'\n{"refused":"before"}\n{"vcpus":1}'
	same "$err" "rc-policy: stdin:1: refused: $reason"
}

@test "0 is zero, no classes admit all, and the user is the caller" {
	verdicts '{"classes":[{"name":"cpu","max":{"gpus":0}}]}' <<<$'admitted bob {}\nrefused bob {"gpus":1}'
	verdicts '{"classes":[{"name":"gpu","above":{"gpus":0}}]}' <<<$'refused bob {}\nadmitted bob {"gpus":1}'
	verdicts '{}' <<<'admitted bob {"vcpus":9999}'
	verdicts <<<'admitted bob {"vcpus":99,"extra":{"condor":["universe = scheduler"]}}'
	jq -n --arg me "$(id -un)" '{groups: {g: [$me]}, classes: [{name: "c", groups: ["g"]}]}' >policy.json
	gives '{}' rc-policy --policy=policy.json <<<'{}'
}

@test "on seeded policies, the filter agrees with arithmetic at the boundaries" {
	jq -nc --argjson nodes 4 --argjson seed 7 --argjson policies 25 --argjson requests 24 -f "$ROOT/tests/cmd/rc-policy/policy.jq" >cases
	same "$(wc -l <cases)" 25
	jq -r '.policy as $policy | .cases | group_by(.user)[]
		| .[0].user, ($policy | tojson), (map(.request | tojson) | add), (map(.admitted | tostring) | join(" "))' cases >runs
	[ -s runs ]
	while read -r user && read -r policy && read -r requests && read -r admitted; do
		echo "$policy" >policy.json
		or_no rc-policy --policy=policy.json --user="$user" --on-doubt=refuse <<<"$requests" 2>/dev/null >answers
		same "$(sed 's/^{"refused".*/false/; s/^{.*/true/' answers | paste -sd ' ') for $user, $policy, $requests" \
			"$admitted for $user, $policy, $requests"
	done <runs
}

@test "unknown keys and groups, and contradictions, are errors" {
	while IFS='|' read -r message policy; do
		rejects "$message" check "$policy"
		rejects "$message" rc-policy --emit=condor <<<"$policy"
	done <<-'END'
		clases: unknown key (try classes)|{"clases":[]}
		classes[0].max.memory: unknown key (try ram)|{"classes":[{"name":"a","max":{"memory":1}}]}
		is given twice|{"classes":[{"name":"a","max":{},"MAX":{}}]}
		unknown group "groupm" (try groupM)|{"groups":{"groupM":[]},"classes":[{"name":"a","groups":["groupm"]}]}
		classes[0].above.ram: contradicts max|{"classes":[{"name":"a","above":{"ram":"2G"},"max":{"ram":"2G"}}]}
		name of two classes|{"classes":[{"name":"a"},{"name":"a"}]}
		classes[0].name: is missing|{"classes":[{}]}
		is negative|{"classes":[{"name":"a","max":{"vcpus":-1}}]}
		too large|{"classes":[{"name":"a","max":{"vcpus":"9000000000000000000"}}]}
		at most 100000 nodes|{"classes":[{"name":"a","nodes":["n[1-200000]"]}]}
		needs either attribute or nodes|{"steer":[{"jobs":{},"to":{"attribute":"A","nodes":["n"]}}]}
		not the name of an attribute|{"steer":[{"jobs":{},"to":{"attribute":"A + 1"}}]}
		steer[0].jobs: is missing|{"steer":[{"to":{"attribute":"A"}}]}
		this is a second|{} {}
	END
	rejects 'the input is empty' rc-policy --emit=slurm </dev/null
}

@test "a name that could be more than text is refused" {
	for name in 'a"b' '$(START)' $'a\nb' "a\\" '' ' a'; do
		jq -cn --arg n "$name" '{groups: {g: [$n]}}, {groups: {($n): []}}, {classes: [{name: $n}]},
			{classes: [{name: "c", nodes: [$n]}]}' >policies
		for place in groups.g groups 'classes[0].name' 'classes[0].nodes'; do
			read -r policy
			rejects "stdin:1: $place" rc-policy --emit=condor <<<"$policy"
		done <policies
	done
	rejects 'not one host name' check '{"classes":[{"name":"c","nodes":["a,b"]}]}'
	rejects 'cannot hold the comma' rc-policy --emit=map <<<'{"groups":{"a,b":["u"]}}'
}

@test "closed classes, gaps and bounds between two units get warnings" {
	warns 'no job can enter class a: its groups have no members' check '{"groups":{"g":[]},"classes":[{"name":"a","groups":["g"]}]}'
	warns 'no job can enter class a: it has no nodes' check '{"classes":[{"name":"a","nodes":[]}]}'
	warns 'no job can enter class a: vcpus' check '{"classes":[{"name":"a","max":{"vcpus":0}}]}'
	warns 'job of groupM with vcpus 11 to 36 and ram up to 40960 MiB' check "$(<"$EXAMPLE")"
	warns 'any user with time 61 to 120 min' check '{"classes":[{"name":"a","max":{"time":"1h"}},{"name":"b","above":{"time":"2h"}}]}'
	warns 'count as 38146 MiB' check '{"classes":[{"name":"a","max":{"ram":40000000000}}]}' # 40e9 / 2^20 = 38146.97
	warns '90 seconds count as 1 min' check '{"classes":[{"name":"a","max":{"time":90}}]}'
	warns '60 seconds count as 1 min (is a unit missing?)' check '{"classes":[{"name":"a","max":{"time":60}}]}'
	warns '1440 seconds count as 24 min (is a unit missing?)' check '{"classes":[{"name":"a","max":{"time":"1440"}}]}'
	gives '' check '{"classes":[{"name":"a","max":{"time":1800}},{"name":"b","max":{"time":"1m"}}]}'
	warns 'groups.g: a member must be a login name, without a domain: alice@lab.test' check '{"groups":{"g":["bob","alice@lab.test"]}}'
	warns 'the rule applies to no job' check '{"steer":[{"jobs":{"groups":[]},"to":{"attribute":"A"}}]}'
	warns 'vcpus up to 16 and gpus 1 to 2' check '{"classes":[{"name":"cpu","max":{"vcpus":64,"gpus":0}},{"name":"gpu","above":{"gpus":2},"max":{"vcpus":16,"gpus":4}}]}'
	gives '' check '{"classes":[{"name":"short","max":{"vcpus":64,"time":"1h"}},{"name":"long","max":{"vcpus":4,"time":"7d"}}]}'
	gives '' check '{"classes":[{"name":"a","max":{"ram":"40GiB"}},{"name":"b","above":{"ram":"40G"}}]}'
}

@test "steering is named as lost for Slurm, which --strict refuses" {
	warns 'steer: not carried over' rc-policy --emit=slurm "$EXAMPLE"
	refuses 'steer: not carried over' rc-policy --emit=slurm --strict "$EXAMPLE"
	refuses 'steer: not carried over' rc-policy --check --emit=slurm --strict "$EXAMPLE"
}

@test "--slots names the machines that do not run the policy, and what the pool lacks" {
	echo '{"groups":{"g":["a"]},"classes":[{"name":"c","nodes":["n[1-2]"]}],"steer":[{"jobs":{},"to":{"attribute":"Big"}}]}' >policy.json
	ad() {
		printf 'Machine = "%s.site"\nStart = %s\n%s\n\n' "$1" "$(grep -oP '^RC_IN_FORCE = \K.*' || echo true)" "${2:-Cpus = 1}"
	}
	rc-policy --emit=condor policy.json | ad n1 'Big = true' >ads
	rc-policy --emit=condor --map-file=/a --time-attribute=T policy.json | ad n2 >>ads
	gives '' rc-policy --check --slots=ads policy.json
	gives '' rc-policy --check --slots=- policy.json < <(sed 's/$/\r/' ads)
	refuses 'steer[0].to.attribute: true on no machine: Big' rc-policy --check --slots=<(sed 's/Big = true/Big = false/' ads) policy.json
	refuses 'classes[0].nodes: not in the pool: n2' rc-policy --check --slots=<(head -n 4 ads) policy.json
	warns 'a drained machine shows no Start: n2.site' rc-policy --check --slots=<(sed '6s/.*/State = "Drained"/' ads) policy.json
	refuses '(restart the startd): n2.site' rc-policy --check --slots=<(sed '6a PartitionableSlot = true' ads) policy.json
	gives '' rc-policy --check --slots=<(sed '6a PartitionableSlot = true\nConsumptionCpus = 1' ads) policy.json
	gives '' rc-policy --check --slots=<(sed '6a PartitionableSlot = true\nTotalSlotGPUs = 2' ads) policy.json
	gpus='6a PartitionableSlot = true\nConsumptionCpus = 1\nTotalSlotGPUs = 2\nGPUs_GPU_1 = [ Capability = 7.0 ]'
	refuses 'stdin: refused: a job may get the wrong kind of GPU' rc-policy --check --slots=- policy.json < <(sed "$gpus" ads)
	gives '' rc-policy --check --slots=<(sed "$gpus\\nGPUs_Capability = 7.0" ads) policy.json
	ad n2 </dev/null >>ads
	sed 's/"a"/"b"/' policy.json | rc-policy --emit=condor | ad n3 >>ads
	refuses 'no policy is in force: n2.site' rc-policy --check --slots=ads policy.json
	holds "$err" 'another policy is in force: n3.site'
	rejects 'not the output of condor_status -long' rc-policy --check --slots=policy.json policy.json
	rejects 'no ad has both' rc-policy --check --slots=- policy.json <<<'Machine = "n1"'
	rejects '--slots needs --check' rc-policy --emit=condor --slots=ads policy.json
}

@test "what HTCondor cannot enforce is named, which --strict refuses" {
	echo '{"classes":[{"name":"c","partitions":["p"],"accounts":["a"]}]}' >policy.json
	warns 'classes[0].partitions: not carried over' rc-policy --emit=condor policy.json
	refuses 'any user can name' rc-policy --emit=condor --strict policy.json
}

@test "the map has a line for each user" {
	try 0 rc-policy --emit=map <<<'{"groups":{"g":["b","a"],"h":["b"]}}'
	same "$(grep -v '^#' <<<"$out")" $'* "a" "g"\n* "b" "g,h"'
}

@test "options that do not go together are misuse" {
	rejects 'one of --policy, --emit and --check' rc-policy
	rejects 'take one policy' rc-policy --emit=condor a b
	rejects 'are for the filter' rc-policy --emit=condor --user=a
	rejects 'need --emit=condor' rc-policy --emit=slurm --map-file=/a
	rejects 'absolute path' rc-policy --emit=condor --map-file='/$(X)'
	rejects 'the input is empty' rc-policy --policy="$EXAMPLE" </dev/null
}

@test "overflow is an error" {
	rejects 'ram: the total for a node is too large' rc-policy --policy="$EXAMPLE" <<<'{"vcpus":4,"ram_per_cpu":"4EiB"}'
}

@test "--check --strict fails on a warning, and an empty --user is misuse" {
	try 0 rc-policy --check "$ROOT/man/examples/policy.json"
	refuses 'gap: ' rc-policy --check --strict "$ROOT/man/examples/policy.json"
	gives '' rc-policy --check --strict <<<'{"classes":[{"name":"all","max":{"vcpus":8}}]}'
	rejects '--user needs a value' rc-policy --policy="$ROOT/man/examples/policy.json" --user= <<<'{"vcpus":1}'
}

@test "a limit of 100 minutes takes a job of as many in hours, and not a second more" {
	local takes
	rc-policy --emit=condor --time-attribute=Hours:h >conf <<<'{"classes":[{"name":"a","max":{"time":"100m"}}]}'
	takes=$(rc-rank --param=RC_TAKEN --config=conf)
	for hours in 1.666666666666667=true 6001/3600.0=false 0=false; do
		echo "Hours = ${hours%=*}" >job
		gives "${hours#*=}" rc-rank --eval="$takes" --job=job <<<'Name = "m"'
	done
}
