#!/usr/bin/env bats
# lab: condor-lab pools/small alice
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../helper
load ../examples

clean_up() {
	condor_rm -all >/dev/null 2>&1 || true
}

# submit REQUEST [OPTION...]: submits it with /bin/true, and prints the cluster's number.
submit() {
	rc-to-classad --executable=/bin/true "${@:2}" --exec -- condor_submit -terse <<<"$1" | sed -n '1s/\..*//p'
}

@test "12e9 bytes on 4 CPUs run with RequestMemory 11445 and RequestCpus 4" {
	script 'grep -hE "^(Request)?(Cpus|Memory) =" "$_CONDOR_JOB_AD" "$_CONDOR_MACHINE_AD" | sort'
	chmod +x job.sh
	printf '%s\n' 'executable = job.sh' 'output = out' 'log = log' 'request_cpus = 1' queue >job.sub
	rc-to-classad --exec -- condor_submit job.sub <<<'{"ram":12000000000,"vcpus":4}'
	condor_wait -wait 180 log
	# The startd rounds the slot up to a multiple of 128 MiB.
	same "$(<out)" $'Cpus = 4\nMemory = 11520\nRequestCpus = 4\nRequestMemory = 11445'
}

@test "every field arrives in its attribute" {
	job=$(submit '{"hold":true,"vcpus":2,"tasks":3,"nodes":1,"ram":"1G","disk":"1G","gpus":2,"gpu_ram":"16G",
		"time":"2h","licenses":{"Ansys":2},"account":"lab","gres":{"fpga":1},"extra":{"condor":["+Mine = 7"]}}')
	same "$(condor_q "$job" -af JobStatus RequestCpus RequestMemory RequestDisk RequestGPUs GPUsMinMemory \
		AllowedExecuteDuration ConcurrencyLimits AcctGroup Requestfpga Mine)" '5 6 3072 1048576 2 16384 7200 ansys:2 lab 1 7'
	same "$(condor_q "$(submit '{"hold":true,"time":"61m"}' --time-attribute=Hours:h)" -af Hours)" 2
}

@test "a name arrives as the same text, as an argument and from a file" {
	for name in '$(Cluster)' 'a "b" c' '"quoted"' "it's" ' lead ' "a\\" 'a\"b' '$ENV(HOME) $5 $$ $INT(x)' '#x' 'é,;' '@=x' '=x' ':x'; do
		request=$(jq -cn --arg name "$name" '{$name, hold: true, ram: "1M"}')
		same "$(condor_q "$(submit "$request")" -json | jq -r '"<\(.[0].JobBatchName)>"')" "<$name>"
		job=$(rc-to-classad --executable=/bin/true <<<"$request" | condor_submit -terse | cut -d. -f1)
		same "$(condor_q "$job" -json | jq -r '"<\(.[0].JobBatchName)>"')" "<$name>"
	done
	refuses newline rc-to-classad --exec -- condor_submit <<<'{"name":"a\nqueue"}'
}

@test "an array's jobs each get their index" {
	for array in '3-9:3=3 6 9' '7,1-3,2=1 2 3 7'; do
		job=$(submit "{\"hold\":true,\"array\":\"${array%=*}\"}")
		same "$(condor_q "$job" -af Environment | cut -d= -f2 | xargs)" "${array#*=}"
	done
}

@test "components become one parallel job, and inherit nothing" {
	job=$(submit '{"hold":true,"components":[{"nodes":2,"vcpus":4,"ram":"2G","gpus_per_node":1,"time":60},{"tasks":1}]}')
	same "$(condor_q "$job" -af JobUniverse MinHosts RequestCpus RequestMemory RequestGPUs AllowedExecuteDuration)" \
		$'11 2 4 2048 1 60\n11 1 1 128 0 undefined'
}

@test "the ad matches the slots that HTCondor says the job matches" {
	for request in '"vcpus":8,"ram":"32G"=2' '"vcpus":9=0' '"ram":"33G"=0' '"gpus":1=0' \
		'"extra":{"condor":["requirements = regexp(\"node1\", Machine)"]}=1'; do
		rc-to-classad --format=ad <<<"{${request%=*}}" >job.ad 2>/dev/null
		printf '%s\n' 'ClusterId = 1' 'ProcId = 0' 'Owner = "alice"' >>job.ad
		condor_q -better-analyze -jobads job.ad | sed 's/slots are/are/' >analysis
		holds "$(<analysis)" "$((2 - ${request##*=})) are rejected by your job's requirements"
	done
}

@test "a GPU type matches whole words of a device's name" {
	for case in a100=true A100_80gb=true a10=false 'x\"y=false'; do
		clause=$(rc-to-classad <<<"{\"ram\":1048576,\"gpus\":1,\"gpu_type\":\"${case%=*}\"}" | sed -n 's/^require_gpus = //p')
		same "$(condor_status -limit 1 -af "${clause/DeviceName/\"NVIDIA A100-SXM4-80GB\"}")" "${case#*=}"
	done
}

@test "submit files mean to rc-parse what they mean to condor_submit" {
	export _CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false # as before HTCondor 25
	printf '%s\n' '1 2G' '2, 512' >items
	printf '%s\n' 'request_cpus = 3' >more.sub
	while read -r text; do
		printf 'executable = /bin/true\nhold = true\nrequest_memory = 1\n%b\n' "$text" >job.sub
		job=$(condor_submit -terse job.sub 2>/dev/null | sed -n '1s/\..*//p')
		same "$text: $(rc-parse job.sub 2>/dev/null | jq -s 'map(.array // "0-0" | split("-")[1] | tonumber + 1) | add')" \
			"$text: $(condor_q "$job" -af ProcId | wc -l)"
		same "$text: $(rc-parse job.sub 2>/dev/null | jq -r '"\(.vcpus // 1) \(.ram_per_node / 1048576)"')" \
			"$text: $(condor_q "$job" -af RequestCpus 'ceiling(RequestMemory)' | uniq)"
	done <<-'END'
		request_memory = 1.0009G\nqueue
		request_memory = 7 / 2 + 10 % 4 * (1.5 - -1)\nqueue
		request_memory = 2G\nqueue\nrequest_memory =\nrequest_cpus = 2\nqueue
		RequestMemory = 3G\nREQUEST_MEMORY = 2G\nMY.requestcpus = 2\nqueue
		request_cpus = $(c)\nrequest_memory = $(m)\nqueue c, m from items
		request_memory = $(Item)\nqueue 2 in [::2] (\n1G 2G\n# no\n3G\n)
		request_memory = $CHOICE(Step, 1G, 2G)\nqueue 2
		if version >= 24.0\nrequest_cpus = 3\nendif\nqueue 3 x matching i* *s
		m = 1\nm = $(m)0\nn = m\nrequest_memory = $($(n))$(none:G)\nqueue
		if defined nope\nrequest_cpus = 9\nelif version >= 8.8\ninclude : more.sub\nelse\nrequest_cpus = 7\nendif\nqueue
		f = a/12.txt\nrequest_memory = $Fn(f)$SUBSTR(f,2,1) \\\n  # gone \\\n  K\nqueue
	END
}

@test "a file's environment and attributes do not undo the request, nor it them" {
	printf '%s\n' 'environment = "A=1"' '+RequestMemory = 100' >job.sub
	job=$(rc-to-classad --strict --executable=/bin/true --exec -- condor_submit -terse job.sub \
		<<<'{"ram":"2G","array":"1-2","hold":true}' | cut -d. -f1)
	same "$(condor_q "$job" -af RequestMemory Environment)" $'2048 A=1 SLURM_ARRAY_TASK_ID=1\n2048 A=1 SLURM_ARRAY_TASK_ID=2'
}

@test "the pool's record is the same from the long form" {
	condor_status -long >slots
	same "$(rc-parse slots | jq -c '[.config, .nodes]')" "$(condor_status -json | rc-parse | jq -c '[.config, .nodes]')"
}

@test "public batch scripts are taken by condor_submit, or refused by us with a reason" {
	[ -d "$CORPUS/field/sbatch" ] || skip 'no corpus'
	taken=0
	for file in $(jq -r 'select(.ok and (.file | startswith("sbatch/"))) | .file' "$CORPUS/field/expected.jsonl"); do
		rc-parse "$CORPUS/field/$file" >request 2>/dev/null
		if rc-to-classad --executable=/bin/true request >job.sub 2>said; then
			condor_submit -dry-run ads -append 'initialdir = .' job.sub # their folders are not here
			taken=$((taken + 1))
		else
			holds "$(<said)" 'refused: '
		fi
	done
	echo "# $taken taken" >&3
	((taken > 0))
}

@test "the manual's examples that submit give what they show" {
	run_examples condor
}
