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

@test "each job of a file is merged with the other files, and not with its neighbours" {
	echo '{"vcpus":1,"account":"a"}' >defaults.json
	echo '{"qos":"q","account":false}' >last.json
	echo 'version 1.0 task big { runtime { cpu: 8 } } task gpu { runtime { gpu: true } }' >two.wdl
	try 0 rc-parse --merge defaults.json two.wdl
	same "$(jq -c '[.name, .vcpus, .gpus, .account]' <<<"$out")" $'["big",8,null,"a"]\n["gpu",1,1,"a"]'
	try 0 rc-parse --merge defaults.json two.wdl last.json
	same "$(jq -c '[.name, .account, .qos]' <<<"$out")" $'["big",null,"q"]\n["gpu",null,"q"]'
	printf '%s\n' 'request_memory = $(m)' 'queue m in 1,2,3' >three.sub
	try 0 rc-parse --merge three.sub last.json
	same "$(jq -c '[.ram_per_node / 1048576, .qos]' <<<"$out")" $'[1,"q"]\n[2,"q"]\n[3,"q"]'
	rejects 'each hold several jobs' rc-parse --merge two.wdl three.sub
	rejects 'each hold several jobs' rc-parse --merge three.sub two.wdl
}

@test "each component is merged with the other requests" {
	try 0 merged '{"vcpus":1,"account":"a"}' '{"components":[{"vcpus":2},{}],"hold":true}' '{"time":60}'
	same "$(jq -c '[.hold, (.components[] | [.vcpus, .account, .time])]' <<<"$out")" '[true,[2,"a",60],[1,"a",60]]'
	rejects 'less than nodes' merged '{"components":[{},{"nodes":3}]}' '{"max_nodes":2}'
}

@test "many jobs keep their values, and too many are refused" {
	echo '{"account":"a"}' >defaults.json
	{ echo version 1.0 && seq -f 'task t%.0f { runtime { cpu: 2 } }' 2000; } >many.wdl
	try 0 rc-parse --merge many.wdl defaults.json
	same "$(jq -r '"\(.name) \(.account)"' <<<"$out")" "$(seq -f 't%.0f a' 2000)"
	rejects 'too much to merge' rc-parse --merge many.wdl <(lines 501 '{}')
}

@test "nothing is written after an error" {
	rejects 'cannot be merged' merged '{"components":[{},{}]}' '{"components":[{},{}]}'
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
