#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../../helper

merged() {
	printf '%s\n' "$@" >layers.json
	rc-parse --merge <layers.json
}

@test "later goes over earlier, and absent never erases" {
	reads '{"vcpus":4,"time":60,"qos":"q"}' merged '{"vcpus":1,"time":60}' '{"vcpus":4,"time":0,"qos":"q"}' '{"qos":null}'
}

@test "false erases, also after a pass through rc-parse" {
	gives '{}' merged '{"exclusive":true,"time":60}' '{"exclusive":false,"time":false}'
	gives '{}' merged '{"hold":true}' "$(rc-parse <<<'{"hold":false}')"
}

@test "lists replace and extra adds up" {
	reads '{"partitions":["c"],"licenses":{"y":1},"extra":{"sbatch":["--nice","--reboot"]}}' \
		merged '{"partitions":["a","b"],"licenses":{"x":1},"extra":{"sbatch":["--nice"]}}' \
		'{"partitions":["c"],"licenses":{"y":1},"extra":{"sbatch":["--reboot"]}}'
	gives '{}' merged '{"partitions":["a"],"licenses":{"x":1}}' '{"partitions":[],"licenses":{}}'
}

@test "a number of nodes replaces a range that it does not fit" {
	gives '{"nodes":3}' merged '{"nodes":1,"max_nodes":2}' '{"nodes":3}'
	gives '{"nodes":2}' merged '{"node_counts":"1,4"}' '{"nodes":2}'
}

@test "memory forms replace each other, as GPU counts do" {
	reads '{"ram_per_cpu":2}' merged '{"ram":1}' '{"ram_per_cpu":2}'
	reads '{"gpus_per_node":1,"gpu_type":"t4"}' merged '{"gpus":8,"gpu_type":"t4"}' '{"gpus_per_node":1}'
	reads '{"gpus":1,"gres":{"mps":1}}' merged '{"gres":{"gpu:a":1,"gpu:b":1,"mps":1}}' '{"gpus":1}'
}

@test "files of different formats merge" {
	script '#SBATCH -c8'
	echo '{"vcpus":1,"account":"a"}' >defaults.json
	reads '{"vcpus":8,"account":"a"}' rc-parse --merge defaults.json job.sh
}

@test "nothing is written after an error" {
	rejects 'cannot be merged' merged '{"vcpus":1}' '{"components":[{},{}]}'
	rejects 'cannot be merged' merged '{"components":[{},{}]}' '{}'
	rejects 'less than nodes' merged '{"nodes":3}' '{"max_nodes":2}'
	echo '{"vcpus":1}' >defaults.json
	rejects 'empty' rc-parse --merge defaults.json - </dev/null
	rejects 'missing' rc-parse --merge --keep-going defaults.json missing
}

@test "a refusal refuses the whole" {
	try 1 merged '{"vcpus":1}' '{"refused":"no"}' '{"vcpus":2}'
	same "$out" '{"refused":"no"}'
}

@test "values outlast a long stream" {
	jq -cn '{licenses: {x: 1}, account: "first"}, (range(40000) | {name: "job \(.)"})' >long.json
	reads '{"account":"first","name":"job 39999","licenses":{"x":1}}' rc-parse --merge long.json
}
