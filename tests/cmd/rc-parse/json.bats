#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Our own JSON: spellings, errors, and the traps of libjq.
load ../../helper

json() {
	rc-parse "${@:2}" <<<"$1"
}

bytes() {
	# shellcheck disable=SC2059 # the escapes are the point
	printf "$1" | rc-parse "${@:2}"
}

@test "sizes, times and counts come out plain" {
	gives "{\"ram\":$((12 * GiB)),\"vcpus\":4,\"disk\":12000000000,\"time\":129600}" \
		json '{"TIME":"1-12:00:00","Disk":"12 GB","vcpus":"4","ram":"12G"}'
	gives '{"ram":1000,"vcpus":12}' json '{"ram":1e3,"vcpus":12.0,"tasks":-0,"nodes":"0"}'
	gives '{"ram_per_node":"all","time":"unlimited"}' json '{"ram_per_node":"ALL","time":"Unlimited"}'
}

@test "the names of licenses keep their case and order" {
	gives '{"licenses":{"b":1,"B":2}}' json '{"Licenses":{"b":1,"B":"2","c":0}}'
}

@test "past 2^53 a number goes in and out as a string" {
	gives '{"ram":9007199254740991}' json '{"ram":9007199254740991}'
	gives '{"ram":"9007199254740993"}' json '{"ram":"9007199254740993"}'
	rejects 'put it in quotes' json '{"ram":9007199254740993}'
	rejects 'too large' json '{"ram":"9223372036854775808"}'
	rejects 'too large' json '{"ram":"8E"}'
}

@test "bad amounts are errors that name the field" {
	local value
	for value in -1 '"-1G"' 1.5 '"1.5"' nan Infinity '[1,4]' true false '""' '"12Gig"' '"all"' \
		'{}' '{"expr":1}' '{"expr":" "}' '"0x10"' '"1,000"'; do
		rejects 'stdin:1: ram: ' json "{\"ram\":$value}"
	done
	rejects 'H:M or M:S' json '{"time":"1:30"}'
}

@test "an unknown key gets a suggestion" {
	rejects 'vcpu: unknown field (try vcpus)' json '{"vcpu":1}'
	rejects '(try ram)' json '{"memory":1,"vcpus":1}'
	rejects 'rc-parse --from=arvados' rc-to-sbatch <<<'{"keep_cache_ram":1}'
}

@test "fields that contradict each other are errors" {
	rejects 'together with ram' json '{"ram":1,"ram_per_cpu":1}'
	rejects 'less than nodes' json '{"nodes":4,"max_nodes":2}'
	rejects 'a second time' json '{"gpus":1,"gres":{"gpu":2}}'
	rejects 'disagrees' json '{"nodes":3,"node_counts":"1,2"}'
	reads '{"ram_per_cpu":1}' json '{"ram":0,"ram_per_cpu":1}'
}

@test "GPUs of one type have one spelling" {
	reads '{"gpus_per_node":2,"gpu_type":"t4","gres":{"mps":1}}' json '{"gres":{"gpu:t4":2,"mps":1}}'
}

@test "a key given twice is an error, in any case and at any depth" {
	rejects '"ram" is given twice' json '{"ram":1,"ram":2}'
	rejects 'given twice' json '{"ram":1,"RAM":2}'
	rejects 'given twice' json '{"ram":1,"r\u0061m":2}'
	rejects 'stdin:2: "a" is given twice' json $'{"components":[{},{"licenses":{"a":1,\n"a":2}}]}'
	reads '{"name":"a:b\":c"}' json '{"name":"a:b\":c"}'
}

@test "components are complete, flat and at least one" {
	rejects 'components[1].components' json '{"components":[{},{"components":[{}]}]}'
	rejects 'beside components' json '{"ram":1,"components":[{},{}]}'
	rejects '0 entries' json '{"components":[]}'
	rejects 'expected a request' json '{"components":[1,2]}'
	gives '{"vcpus":2}' json '{"components":[{"vcpus":2}]}'
}

@test "extra cannot set what a field holds, however it is spelled" {
	local words
	for words in '"--mem=1G"' '"--mem","1G"' '"-c4"' '"--part=x"' '"-Qn2"' '"-B","2"'; do
		rejects 'sets what a field holds' json "{\"extra\":{\"sbatch\":[$words]}}"
	done
	for words in '"job.sh"' '":"' '"--"' '""'; do
		rejects 'is not an option' json "{\"extra\":{\"sbatch\":[$words]}}"
	done
	rejects 'needs a value' json '{"extra":{"sbatch":["--output"]}}'
	rejects 'use ram_per_node' json '{"extra":{"condor":["Request_Memory=1"]}}'
	rejects 'use vcpus' json '{"extra":{"condor":["+RequestCpus = 1"]}}'
	rejects 'one line' json '{"extra":{"condor":["a = 1\nqueue"]}}'
	try 0 json '{"extra":{"sbatch":["--comment","--mem=1G"]}}'
}

@test "what libjq would misread is refused" {
	rejects 'NUL' bytes '{"ram":12\00034}'
	rejects 'NUL' json '{"name":"a\u0000b"}'
	rejects 'control' bytes '{"ram":1,\036"vcpus":2}'
	rejects 'control' bytes '{"name":"a\037"}'
	rejects 'UTF-8' bytes '{"name":"caf\351"}'
	rejects 'surrogate' json '{"name":"\udc00"}'
	gives '{"name":"😀\\u0000"}' json '{"name":"\ud83d\ude00\\u0000"}'
}

@test "layout makes no difference" {
	local two=$'{"vcpus":1}\n{"vcpus":2}'
	gives "$two" bytes '\357\273\277{"vcpus":1}\r\n\r\n\357\273\277{"vcpus":2}'
	gives "$two" json '{"vcpus":1}{"vcpus":2}'
	gives "$two" json $'[\n{\n"vcpus": 1\n},\n{\n"vcpus": 2\n}\n]'
	gives "$two" json '[{"vcpus":1}] [{"vcpus":2}]'
}

@test "an error names the line of its field" {
	rejects 'stdin:6: components[1].ram: ' json $'\n{"components": [\n{"ram": 1},\n{\n"name": "ram",\n"ram": -1}]}'
	rejects 'stdin:3: not valid JSON' json $'{\n"ram": 1,\n"vcpus" 2\n}'
	rejects 'stdin:2: not valid JSON: the record that begins here' json $'\n{"ram":\n1'
}

@test "what is not a list of records is an error" {
	rejects 'expected a JSON object' json '[1]'
	rejects 'expected a JSON object' json 12 --from=json
	rejects 'cannot tell the format' json 'hello'
	rejects 'no comment' json $'// mine\n{}'
	rejects 'put rc-parse before' rc-to-sbatch <<<'#!/bin/sh'
	rejects 'put rc-parse before' rc-to-classad <<<'executable = a'
	rejects 'UTF-16' bytes '\377\376{\0}\0'
	rejects 'UTF-16' bytes '{\0}\0'
	try 2 json '[{"vcpus":1},'
	try 2 json '[{"vcpus":1},]'
}

@test "empty input is an error" {
	local text
	for text in '' ' \n\r\n' '\357\273\277' '[]'; do
		rejects 'empty' bytes "$text"
	done
}

@test "a bad record stops the run, and --keep-going skips just that one" {
	local bad
	for bad in '{"vcpus":-1}' '{"vcpus":}' '{"vcpus":9' '{"vcpus":' '{"vcpus":9,' '{"name":"x' 'junk' \
		'{"partitions":["a",' '{"vcpus":9}}' $'{"components":[\n{"vcpus":9},\n{"vcpus":9,,}\n]}'; do
		printf '%s\n' '{"vcpus":1}' "$bad" '{"vcpus":2}' '{"vcpus":3}' >in.json
		try 2 rc-parse in.json
		same "$out" '{"vcpus":1}'
		try 2 rc-parse --keep-going in.json
		same "$bad $out" "$bad "$'{"vcpus":1}\n{"vcpus":2}\n{"vcpus":3}'
	done
}

@test "a refusal is passed on, with exit 1" {
	try 1 json '{"refused":"no"} {"vcpus":2}'
	same "$out" $'{"refused":"no"}\n{"vcpus":2}'
	try 1 json '{"refused":"no"}' --from=arvados
}

@test "a user's text cannot steer the terminal" {
	rejects '"\x1b[2J\n\x9b"' json '{"ram":"\u001b[2J\n\u009b"}'
	gives '{"name":"\u001b\u009b"}' json '{"name":"\u001b\u009b"}'
}

@test "size and depth are bounded" {
	rejects 'nested' json "{\"a\":$(printf '[%.0s' {1..300})"
	rejects 'larger than 4 MiB' bytes '{"name":"%5000000s"}'
	rejects 'more than 4096' json "$(jq -cn '{partitions: [range(4097) | "p"]}')"
	rejects '513 entries' json "$(jq -cn '{components: [range(513) | {}]}')"
}
