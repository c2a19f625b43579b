#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../../helper

json() {
	rc-parse "${@:2}" <<<"$1"
}

@test "the cache counts as memory or disk" {
	reads '{"ram":1268435456,"vcpus":2,"disk":5}' \
		json '{"ram":1000000000,"vcpus":2,"keep_cache_ram":268435456,"keep_cache_disk":5,"API":true}'
}

@test "0, null and missing mean unset" {
	gives '{}' json '{"runtime_constraints":{"ram":0,"vcpus":0,"keep_cache_ram":0,
		"gpu":{"device_count":0,"vram":5,"stack":"","driver_version":"","hardware_target":[]}},
		"scheduling_parameters":{"partitions":null,"max_run_time":0}}'
	gives '{}' json '{"runtime_constraints":null}'
	gives '{}' json '{"uuid":"zzzzz-dz642-000000000000000"}' --from=arvados
	warns 'ram is unset' json '{"ram":0,"keep_cache_ram":1000}'
	same "$(jq -c 'del(.lost)' <<<"$out")" '{}'
}

@test "legacy cuda with a count replaces gpu" {
	reads '{"nodes":1,"gpus":2,"gpu_ram":8000000}' json '{"gpu":{"device_count":2,"vram":8000000},"cuda":{"device_count":0}}'
	reads '{"gpus":1}' json '{"gpu":{"device_count":2,"vram":8000000},"cuda":{"device_count":1}}'
	warns 'not carried over' json '{"gpu":{"device_count":1,"stack":"rocm"}}'
	warns 'not carried over' json '{"gpu":{"device_count":1,"stack":"cuda","driver_version":"12.1"}}'
}

@test "scratch is max(tmp mounts, image) + image + disk cache" {
	local hash=0123456789abcdef0123456789abcdef
	local mounts='"mounts":{"/a":{"kind":"tmp","capacity":100},"/b":{"kind":"tmp","capacity":20},
		"/c":{"kind":"collection","capacity":999}}'
	reads '{"disk":120}' json "{$mounts,\"container_image\":\"$hash+121\"}"
	# (206 - 80) / 42 = 3 blocks of 64 MiB
	reads "{\"disk\":$((2 * 192 * MiB + 7))}" \
		json "{$mounts,\"container_image\":\"$hash+206\",\"runtime_constraints\":{\"keep_cache_disk\":7}}"
	reads "{\"disk\":$((GiB + 64 * MiB))}" \
		json "{\"mounts\":{\"/\":{\"kind\":\"tmp\",\"capacity\":$GiB}},\"container_image\":\"$hash+122\"}"
	reads '{"disk":120}' json "{$mounts,\"container_image\":\"arvados/jobs:latest\"}"
	rejects 'too large' json "{\"container_image\":\"$hash+9000000000000000000\"}"
}

@test "partitions and run time are carried" {
	reads '{"time":61,"partitions":["a","b"]}' \
		json '{"scheduling_parameters":{"partitions":["a","b"],"max_run_time":61,"preemptible":true}}'
}

@test "bad constraints are errors, with their path" {
	rejects 'runtime_constraints.ram: expected one amount' json '{"runtime_constraints":{"ram":[1,4]}}'
	rejects 'runtime_constraints.vcpu: unknown' json '{"runtime_constraints":{"vcpu":1}}'
	rejects 'gpu.device_count: -1 is negative' json '{"gpu":{"device_count":-1}}'
	rejects 'mounts./a.kind: expected "tmp"' json '{"mounts":{"/a":{"kind":"tmp ","capacity":5}}}'
	rejects '(try runtime_constraints)' json '{"mounts":{},"runtime_constraint":{"ram":5}}'
	rejects '(try max_run_time)' json '{"scheduling_parameters":{"max_runtime":5}}'
	rejects 'uuid: unknown field' json '{"uuid":"x"}'
	rejects 'belongs in' json '{"ram":5,"mounts":{}}'
	rejects 'expected an object' json '{"runtime_constraints":5}'
}

@test "--reserve-ram pays for every task, however unevenly the GPUs or CPUs fall" {
	# 3 tasks x 80 bytes over 8 GPUs, and 2 tasks x 60 bytes over the 2 CPUs that Slurm gives.
	gives '{"ram_per_gpu":130,"nodes":3,"gpus":8}' json '{"ram_per_gpu":100,"nodes":3,"gpus":8}' --reserve-ram=80
	gives '{"ram_per_cpu":160,"tasks":2,"min_cpus_per_node":12}' \
		json '{"ram_per_cpu":100,"tasks":2,"min_cpus_per_node":12}' --reserve-ram=60
	gives '{"ram_per_cpu":110,"nodes":1,"tasks_per_gpu":{"expr":"n"}}' \
		json '{"ram_per_cpu":100,"nodes":1,"tasks_per_gpu":{"expr":"n"}}' --reserve-ram=10
}

@test "--reserve-ram is added once to each task" {
	gives '{"ram":9001034}' json '{"ram":9000000,"keep_cache_ram":10}' --reserve-ram=1K
	gives '{"ram_per_node":110,"tasks":4}' json '{"ram_per_node":100,"tasks":4}' --reserve-ram=10
	gives '{"ram_per_cpu":103,"vcpus":4}' json '{"ram_per_cpu":100,"vcpus":4}' --reserve-ram=10
	gives '{"ram_per_gpu":115,"tasks":3,"gpus":2}' json '{"ram_per_gpu":100,"tasks":3,"gpus":2}' --reserve-ram=10
	gives '{"components":[{"ram":11},{}]}' json '{"components":[{"ram":1},{}]}' --reserve-ram=10
	gives '{"ram_per_node":"all"}' json '{"ram_per_node":"all"}' --reserve-ram=10
	gives '{"ram":{"expr":"(a ?: b) + 2"}}' json '{"ram":{"expr":"a ?: b"}}' --reserve-ram=1025K
	gives '{"ram":12}' json '{"ram":1} {"ram":2}' --merge --reserve-ram=10
	rejects 'too large' json '{"ram":"7E"}' --reserve-ram=1E
	rejects '--reserve-ram: ' json '{}' --reserve-ram=lots
}
