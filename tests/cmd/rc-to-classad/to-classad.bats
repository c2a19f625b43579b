#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# tests/live/condor.bats shows that a real HTCondor reads these as meant.
load ../../helper

# The lines, joined with ";".
written() {
	rc-to-classad "${@:2}" <<<"$1" | paste -sd ';'
}

ad() {
	rc-to-classad --format=ad "${@:2}" <<<"$1"
}

@test "12e9 bytes on 4 CPUs, and disk in KiB" {
	gives 'request_cpus = 4;request_memory = 11445M' written '{"ram":12000000000,"vcpus":4}'
	gives 'request_memory = 1M;request_disk = 1048576K' written '{"ram":"1M","disk":"1GiB"}'
	gives 'request_memory = 4194304M' written '{"ram":4398046511104}'
}

@test "memory is multiplied out, and rounded once" {
	gives 'request_cpus = 6;request_memory = 4M' written '{"ram":1048577,"vcpus":2,"tasks":3,"nodes":1}'
	gives 'request_cpus = 6;request_memory = 600M' written '{"ram_per_cpu":"100M","vcpus":2,"tasks_per_node":3}'
	gives 'request_cpus = 8;request_memory = 200M;request_gpus = 2' \
		written '{"ram_per_gpu":"100M","vcpus_per_gpu":4,"gpus":2,"nodes":1}'
	gives 'request_cpus = 4;request_memory = 100M' written '{"ram_per_node":"100M","tasks_per_node":4}'
	refuses 'without a number of GPUs' written '{"ram_per_gpu":"1M"}'
	rejects 'too large' written '{"ram":"4E","tasks_per_node":4}'
	refuses 'more than HTCondor can hold' written '{"ram":"1M","vcpus":4398046511104}'
}

@test "memory that is all, or never stated, is never 0" {
	warns '"all" memory' written '{"ram_per_node":"all","vcpus":2}'
	same "$out" 'request_cpus = 2'
	refuses '"all" memory' written '{"ram_per_node":"all"}' --strict
	warns 'never stated' written '{}' --strict
	same "$out" ''
}

@test "an expression is written as it is, and multiplied as one" {
	gives 'request_memory = TARGET.Memory' written '{"ram_per_node":{"expr":"TARGET.Memory"}}'
	gives 'request_cpus = 2;request_memory = (a ?: b) * 2' written '{"ram":{"expr":"a ?: b"},"tasks_per_node":2}'
	gives 'request_cpus = Cpus;request_memory = 5 * (Cpus)' written '{"ram_per_cpu":"5M","vcpus":{"expr":"Cpus"}}'
	refuses 'one line' written '{"ram":{"expr":"1\nqueue 9"}}'
	refuses 'must be a number' written '{"nodes":{"expr":"n"}}'
	refuses 'gpus: must be a number' written '{"tasks":8,"tasks_per_gpu":2,"gpus":{"expr":"n"}}'
}

@test "a distribution whose list is not known takes no tasks away" {
	try 0 rc-to-classad <<<'{"tasks_per_node":4,"ram":"1G","distribution":"arbitrary"}'
	holds "$out" 'request_cpus = 4'
	holds "$out" 'request_memory = 4096'
}

@test "several nodes are the parallel universe, never one slot" {
	gives 'universe = parallel;machine_count = 2;request_cpus = 4;request_memory = 4M;request_gpus = 4' \
		written '{"ram":"1M","nodes":2,"tasks":7,"gpus":7}'
	gives 'universe = parallel;machine_count = 3;request_cpus = 2;request_memory = 2M' \
		written '{"ram":"1M","tasks":6,"tasks_per_node":2}'
	warns 'all 8 share one slot' written '{"ram":"1M","tasks":8}'
	warns 'max_nodes' written '{"ram":"1M","nodes":2,"max_nodes":4}'
	warns 'all 8 share one slot' written '{"ram_per_gpu":"1M","gpus":8}'
	warns 'nodelist: not carried over' written '{"ram":"1M","nodelist":"n[1-4]"}'
	same "$out" 'universe = parallel;machine_count = 4;request_memory = 1M'
	refuses 'list of nodes' written '{"nodefile":"hosts"}'
	warns 'does not enforce a time limit' written '{"nodes":2,"ram":"1M","time":60}'
	refuses 'parallel universe' written '{"nodes":2,"extra":{"condor":["universe = docker"]}}'
}

@test "components need a whole file, and undo each other's settings" {
	local job='{"components":[{"ram":"2M","vcpus":2,"gpus":1,"hold":true},{"ram":"1M"}]}'
	refuses 'give --executable' written "$job"
	try 0 written "$job" --executable=x
	holds "$out" 'machine_count = 1;request_cpus = $(rc_$(Process).request_cpus);'
	holds "$out" 'rc_0.request_cpus = 2;rc_0.request_memory = 2M;rc_0.request_gpus = 1;'
	holds "$out" 'rc_1.request_cpus = 1;rc_1.request_memory = 1M;rc_1.request_gpus = 0;queue 2'
	warns 'passes it on to component 1' written '{"components":[{"account":"a"},{}]}' --executable=x
}

@test "an array is a queue statement" {
	try 0 written '{"array":"1-10"}' --executable=x
	holds "$out" 'SLURM_ARRAY_TASK_ID = 1 + 1 * $(Step);environment = "SLURM_ARRAY_TASK_ID=$INT(SLURM_ARRAY_TASK_ID)";queue 10'
	try 0 written '{"array":"9,1-5:2,3%2"}' --executable=x
	holds "$out" 'max_materialize = 2;'
	holds "$out" 'queue SLURM_ARRAY_TASK_ID in (1 3 5 9)'
	refuses 'give --executable' written '{"array":"1-10"}'
	refuses 'as one' written '{"array":"1-10","nodes":2}' --executable=x
	for array in '1-$N' 5-1 1-5:0 '1,' 1,2-99999; do
		refuses 'array: ' written "{\"array\":\"$array\"}" --executable=x
	done
}

@test "time goes where the site wants it" {
	gives 'request_memory = 1M;allowed_execute_duration = 5400' written '{"ram":"1M","time":"90m"}'
	gives 'request_memory = 1M;+MaxRuntime = 5400' written '{"ram":"1M","time":"90m"}' --time-attribute=MaxRuntime
	gives 'request_memory = 1M;+Hours = 2' written '{"ram":"1M","time":"90m"}' --time-attribute=+Hours:h
	gives 'request_memory = 1M' written '{"ram":"1M","time":"unlimited"}'
	rejects '--time-attribute' rc-to-classad '--time-attribute=a b'
}

@test "licenses, account, hold and custom resources" {
	gives 'hold = true;request_memory = 1M;request_fpga = 2;concurrency_limits = ansys:2,b.c:1;accounting_group = a.b' \
		written '{"ram":"1M","hold":true,"licenses":{"Ansys":2,"b.c":1},"account":"a.b","gres":{"fpga":2}}'
	refuses 'concurrency limit' written '{"licenses":{"a@db":1}}'
	refuses 'accounting group' written '{"account":"a b"}'
	refuses 'name of a resource' written '{"gres":{"memory":1}}'
	refuses 'mix of types' written '{"gres":{"gpu:a":1,"gpu:b":1}}'
}

@test "a GPU type joins the request's own require_gpus" {
	try 0 written '{"ram":"1M","gpus":1,"gpu_type":"t4","gpu_ram":"1G","extra":{"condor":["require_gpus = a || b"]}}'
	same "$out" 'request_memory = 1M;request_gpus = 1;gpus_minimum_memory = 1024M;require_gpus = (a || b) && stringListISubsetMatch("t4", DeviceName, " -_")'
}

@test "what is not carried over is named, and --strict refuses it" {
	local field
	for field in '"partitions":["p"]' '"qos":"q"' '"exclusive":true' '"features":"f"' '"gpu_type":"t"' \
		'"extra":{"sbatch":["--nice"]}'; do
		warns "$(cut -d'"' -f2 <<<"$field")" written "{\"ram\":1048576,$field}"
		refuses 'not carried over' written "{\"ram\":1048576,$field}" --strict
	done
	warns 'nothing defines $(host)' written '{"ram":"1M","extra":{"condor":["requirements = $(host)"]}}' --executable=x
	warns 'is overridden' written '{"ram":"1M","extra":{"condor":["executable = y"]}}' --executable=x
	warns 'inherits from the one before' written '{"ram":"1M"} {"ram":"1M"}'
}

@test "a name that no spelling would keep is refused" {
	gives 'request_memory = 1M;batch_name = a$(DOLLAR)(Cluster)' written '{"ram":"1M","name":"a$(Cluster)"}'
	for name in 'a\nb' 'a\rb' '$$(Memory)' '$(dollar)' '$(a:$)'; do
		refuses 'name: ' written "{\"ram\":1048576,\"name\":\"$name\"}"
	done
	rejects '--executable' rc-to-classad --executable=$'a\nb'
}

@test "what is written is read back as the same request" {
	for request in '{"ram_per_node":1048576,"vcpus":2,"disk":1024,"time":61,"account":"a$b","name":" \"$(x)\\","hold":true}' \
		'{"ram_per_node":{"expr":"a + 1"},"gpus":1,"gpu_type":"x\"y","gpu_ram":1048576,"licenses":{"a":2},"gres":{"fpga":1}}' \
		'{"components":[{"ram_per_node":1048576,"nodes":2,"gpus_per_node":1},{"ram_per_node":2097152,"nodes":3}]}'; do
		reads "$request" rc-parse < <(rc-to-classad --executable=x <<<"$request")
	done
}

@test "the ad has what matchmaking needs" {
	try 0 ad '{"ram":12000000000,"vcpus":4,"disk":"1G","name":"a\"b","gpus":1,"gres":{"fpga":1},
		"extra":{"condor":["requirements = a || b","rank = Mips","+Owner = \"me\"","gpus_minimum_capability = 7.5"]}}'
	for line in 'RequestCpus = 4' 'RequestMemory = 11445' 'RequestDisk = 1048576' 'JobBatchName = "a\"b"' \
		'Rank = Mips' 'Owner = "me"' 'GPUsMinCapability = 7.5' 'RequireGPUs = Capability >= GPUsMinCapability'; do
		grep -qxF "$line" <<<"$out" || fail "no line $line" "$out"
	done
	holds "$out" 'Requirements = (a || b) && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && (TARGET.Cpus >= RequestCpus) && (countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs) && (TARGET.fpga >= Requestfpga)'
	refuses 'left out of the ad' ad '{"extra":{"condor":["request_foo = MY.x"]}}' --strict
	refuses 'holds a macro' ad '{"ram":{"expr":"$(m)"}}'
}

@test "json is the ad, a line each" {
	try 0 rc-to-classad --format=json <<<'{"ram":{"expr":"a"},"name":"/Expr(b)/"} {"components":[{"ram":"1M"},{"ram":"1M","nodes":2}]}'
	holds "$out" '"RequestMemory":"\/Expr(a)\/"'
	holds "$out" '"JobBatchName":"/Expr(b)/"'
	same "$(jq -c '[.JobUniverse, .MinHosts]' <<<"$out" | xargs)" '[5,1] [11,1] [11,2]'
}

@test "--exec passes -append arguments, and several components on stdin" {
	printf '#!/bin/sh\nprintf "<%%s>" "$@"; grep -c queue; exit ${STATUS:-0}\n' >stub
	chmod +x stub
	gives '<-append><request_cpus = 2><-append><request_memory = 1M><job.sub>0' \
		rc-to-classad --exec -- ./stub job.sub <<<'{"ram":"1M","vcpus":2}'
	gives '<-terse>1' rc-to-classad --executable=x --exec -- ./stub -terse <<<'{"components":[{"ram":"1M"},{"ram":"1M"}]}'
	rejects 'cannot be given too' rc-to-classad --executable=x --exec -- ./stub stub <<<'{"components":[{"ram":"1M"},{"ram":"1M"}]}'
	STATUS=1 try 3 rc-to-classad --exec -- ./stub <<<'{"ram":"1M"}'
	refuses 'refused: no' rc-to-classad --exec -- ./stub <<<'{"refused":"no"}'
	refuses 'qos' rc-to-classad --strict --exec -- ./stub <<<'{"qos":"q"}'
}

@test "the longest lists that a request can have fit in little memory" {
	jq -nc '{ram: "1M", gres: ([range(4096) | {"g\(.)": 1}] | add),
		extra: {condor: [range(4096) | "+X\(. % 4000) = \(.)"]}}' >request
	[[ ${RC_SANITIZED-} ]] || ulimit -v 65536
	rc-to-classad --format=ad request >job.ad
	[ "$(grep -c '^Requestg' job.ad)" = 4096 ]
	[ "$(grep -c '^X' job.ad)" = 4000 ]
	grep -qx 'X0 = 4000' job.ad # the last line for a name wins
}
