#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../../helper

flags() {
	rc-to-sbatch "${@:2}" <<<"$1"
}

@test "12e9 bytes on 4 CPUs round up, per CPU or per node" {
	# 12e9 / 2^20 = 11444.09, and a quarter of that is 2861.02
	gives '--cpus-per-task=4 --mem-per-cpu=2862M' flags '{"ram":12000000000,"vcpus":4}'
	gives '--cpus-per-task=4 --mem=11445M' flags '{"ram":12000000000,"vcpus":4}' --memory=per-node
	gives '--mem=11445M' flags '{"ram":12000000000}'
	gives '--mem-per-cpu=11445M' flags '{"ram":12000000000}' --memory=per-cpu
}

@test "an empty request is an empty line" {
	same "$(flags '{}' | od -An -c | tr -d ' ')" '\n'
	gives '' flags '{"ram":0,"vcpus":null,"time":0,"hold":false,"partitions":[],"name":""}'
}

@test "one byte and one second never become 0, which would mean no limit" {
	gives '--cpus-per-task=64 --mem-per-cpu=1M --tmp=1M --time=0-00:01:00' \
		flags '{"ram":"1M","vcpus":64,"disk":1,"time":1}'
	gives '--mem=0 --time=UNLIMITED' flags '{"ram_per_node":"all","time":"unlimited"}'
}

@test "ram is per task: --mem is that times the most tasks of a node" {
	gives '--nodes=2 --ntasks-per-node=3 --mem=3072M' \
		flags '{"ram":"1G","nodes":2,"tasks_per_node":3}' --memory=per-node
	gives '--nodes=1 --ntasks=5 --mem=5120M' flags '{"ram":"1G","nodes":1,"tasks":5}' --memory=per-node
	gives '--nodes=4 --ntasks=4 --mem=1024M' flags '{"ram":"1G","nodes":4,"tasks":4}' --memory=per-node
	gives '--ntasks-per-node=3 --mem=4M' flags '{"ram":1048577,"tasks_per_node":3}' --memory=per-node
}

@test "where a node's tasks are not fixed, auto writes per CPU and per-node refuses" {
	gives '--ntasks=8 --mem-per-cpu=1024M' flags '{"ram":"1G","tasks":8}'
	refuses 'ram: cannot be written per node' flags '{"ram":"1G","tasks":8}' --memory=per-node
	refuses 'tasks_per_node' flags '{"ram":"1G","tasks":8,"nodes":2}' --memory=per-node
	gives '--ntasks=8 --mem-per-cpu=1024M --exclusive' flags '{"ram":"1G","tasks":8,"exclusive":true}'
}

@test "exclusive and overcommit, which change the CPUs, get memory per node" {
	gives '--cpus-per-task=4 --mem=1024M --exclusive' flags '{"ram":"1G","vcpus":4,"exclusive":true}'
	gives '--nodes=1 --ntasks=8 --mem=8192M --overcommit' \
		flags '{"ram":"1G","tasks":8,"nodes":1,"overcommit":true}'
	refuses 'cannot be written' flags '{"ram":"1G","tasks":8,"overcommit":true}'
}

@test "auto keeps an explicit form, and the other modes convert it" {
	gives '--cpus-per-task=4 --mem=1000M' flags '{"ram_per_node":"1000M","vcpus":4}'
	gives '--cpus-per-task=3 --mem-per-cpu=334M' flags '{"ram_per_node":"1000M","vcpus":3}' --memory=per-cpu
	gives '--cpus-per-task=3 --mem=300M' flags '{"ram_per_cpu":"100M","vcpus":3}' --memory=per-node
	gives '--mem-per-gpu=100M --gpus=2' flags '{"ram_per_gpu":"100M","gpus":2}'
	gives '--mem=200M --gpus=2' flags '{"ram_per_gpu":"100M","gpus":2}' --memory=per-node
	gives '--mem-per-cpu=0' flags '{"ram_per_node":"all"}' --memory=per-cpu
	refuses 'exclusive' flags '{"ram_per_cpu":"1G","exclusive":true}' --memory=per-node
	refuses 'per CPU' flags '{"ram_per_node":"1G","tasks":5,"tasks_per_node":3}' --memory=per-cpu
}

@test "a total that overflows is an error, unless it is not needed" {
	rejects 'too large' flags '{"ram":"4E","tasks_per_node":4}' --memory=per-node
	gives '--ntasks-per-node=4 --mem-per-cpu=4398046511104M' flags '{"ram":"4E","tasks_per_node":4}'
}

@test "GPUs keep their scope and type" {
	gives '--gpus=a100:2' flags '{"gpus":2,"gpu_type":"a100"}'
	gives '--gres=gpu:a100:2,mps:50' flags '{"gpus_per_node":2,"gpu_type":"a100","gres":{"mps":50}}'
	gives '--gpus-per-node=2 --gres=mps:50' flags '{"gpus_per_node":2,"gres":{"mps":50}}' --gpu=gpus
	gives '--gpus-per-node=1 : --gpus-per-node=a100:1,t4:2 --gres=mps:5' \
		flags '{"components":[{"gpus_per_node":1},{"gres":{"gpu:a100":1,"mps":5,"gpu:t4":2}}]}' --gpu=gpus
	gives '--ntasks=1 --gpus-per-task=2' flags '{"gpus_per_task":2}'
	gives '--gpus=a100:1,t4:2' flags '{"gres_per_job":{"gpu:a100":1,"gpu:t4":2}}'
}

@test "a resource that sbatch takes for a GPU shares one option with the GPUs" {
	warns 'SLURM_GPUS_PER_NODE will not be set' flags '{"gpus_per_node":1,"gres":{"gpumem":5}}' --gpu=gpus
	same "$out" '--gres=gpu:1,gpumem:5'
	warns gpumem flags '{"components":[{"gres":{"gpumem":1}},{"gpus_per_node":1}]}' --gpu=gpus
	same "$out" '--gres=gpumem:1 : --gres=gpu:1'
	gives '--gpus-per-node=1 --gres=vgpu:5' flags '{"gpus_per_node":1,"gres":{"vgpu":5}}' --gpu=gpus
	gives '--gres=gpumem:5' flags '{"gres":{"gpumem":5}}' --gpu=gpus
	gives '--ntasks=1 --tres-per-task=gres/gpu:t4:1,gres/gpumem:5' \
		flags '{"gpus_per_task":1,"gpu_type":"t4","gres_per_task":{"gpumem":5}}'
}

@test "a hint beside a count of sockets or cores is named, as each version of Slurm drops one of them" {
	warns 'ignores either it or cores_per_socket' flags '{"hint":"nomultithread","cores_per_socket":2}'
	same "$out" '--cores-per-socket=2 --hint=nomultithread'
	warns 'hint: sbatch ignores either it or sockets_per_node' flags '{"hint":"multithread","sockets_per_node":2}'
	same "$out" '--sockets-per-node=2 --hint=multithread'
}

@test "--gpu=gres counts per node, never giving fewer" {
	gives '--nodes=2 --ntasks-per-node=3 --gres=gpu:6' \
		flags '{"gpus_per_task":2,"nodes":2,"tasks_per_node":3}' --gpu=gres
	gives '--nodes=2 --gres=gpu:4' flags '{"gpus":8,"gpus_per_node":4}' --gpu=gres
	warns '7 GPUs become 4 on each of 2 nodes' flags '{"gpus":7,"nodes":2}' --gpu=gres
	same "$out" '--nodes=2 --gres=gpu:4'
	refuses 'gpus: cannot be written as --gres' flags '{"gpus":8,"tasks":4}' --gpu=gres
}

@test "--gpu=gres writes out the layout that two GPU counts implied, or refuses a contradiction" {
	gives '--ntasks=4 --ntasks-per-node=2 --gres=gpu:2' flags '{"tasks":4,"gpus_per_task":1,"gpus_per_node":2}' --gpu=gres
	refuses disagrees flags '{"gpus":4,"gpus_per_node":1,"nodes":2}' --gpu=gres
	refuses disagrees flags '{"gpus":1,"gpus_per_task":2,"tasks":2,"nodes":1}' --gpu=gres
}

@test "--gpu=gres keeps the job's total of GPUs" {
	gives '--nodes=2 --gres=gpu:1' flags '{"gpus":2,"gpus_per_node":1,"max_nodes":4}' --gpu=gres
	gives '--nodes=1 --gres=gpu:1' flags '{"gpus":1,"max_nodes":4}' --gpu=gres
	gives '--ntasks=8 --ntasks-per-node=4 --gres=gpu:4' flags '{"gpus":8,"tasks":8,"tasks_per_node":4}' --gpu=gres
	warns 'will lower it to 1' flags '{"gpus":2,"nodes":3,"tasks":1,"tasks_per_gpu":1}' --gpu=gres
	same "$out" '--nodes=3 --ntasks=1 --gres=gpu:2 --ntasks-per-gpu=1'
	gives '--nodes=1 --ntasks-per-node=2 --gres=gpu:8 --ntasks-per-gpu=3' \
		flags '{"gpus":8,"nodes":1,"tasks_per_node":2,"tasks_per_gpu":3}' --gpu=gres
	gives '--gres=gpu:2 --sockets-per-node=2' flags '{"gpus_per_node":2,"gpus_per_socket":1,"sockets_per_node":2}' --gpu=gres
	refuses 'cannot be written as --gres' flags '{"gpus":1,"tasks":20}' --gpu=gres
}

@test "memory per node covers the most that a node can get, if there is a most" {
	gives '--nodes=1 --ntasks=2 --mem=5120M --mincpus=5' \
		flags '{"ram_per_cpu":"1G","nodes":1,"tasks":2,"min_cpus_per_node":5}' --memory=per-node
	refuses 'cannot be written per node' flags '{"ram_per_gpu":"1G","gpus_per_socket":1}' --memory=per-node
}

@test "an amount per task comes with a count of tasks that sbatch accepts" {
	gives '--ntasks=1 --gpus-per-task=1 --nodelist=g1' flags '{"gpus_per_task":1,"nodelist":"g1"}'
	gives '--nodes=2 --ntasks=2 --cpus-per-task=4 --gpus-per-task=1' flags '{"gpus_per_task":1,"nodes":2,"vcpus":4}'
	gives '--nodes=1-2 --ntasks=1 --gpus-per-task=1' flags '{"gpus_per_task":1,"max_nodes":2}'
	gives '--nodes=1 --ntasks=4 --gpus-per-task=1 --gres=gpu:4' flags '{"gpus_per_node":4,"gpus_per_task":1,"nodes":1}'
}

@test "a layout that Slurm is free to choose is not used to convert memory" {
	local layout
	for layout in '"tasks":4,"nodelist":"n1"' '"gpus":8,"vcpus_per_gpu":1'; do
		refuses 'cannot be written per CPU' flags "{\"ram_per_node\":\"4G\",$layout}" --memory=per-cpu
	done
	for layout in '"cores_per_socket":2,"nodelist":"n1"' '"distribution":"arbitrary","nodelist":"n1,n1"'; do
		try 0 flags "{\"ram\":\"1G\",$layout}"
		holds "$out" --mem-per-cpu=1024M
	done
}

@test "every limit of Slurm's is met exactly, and one more is refused" {
	local field limit
	while read -r field limit; do
		try 0 flags "{\"$field\":$limit}"
		refuses "$field: " flags "{\"$field\":$((limit + 1))}"
	done <<-END
		vcpus 65533
		tasks_per_node 65533
		min_cpus_per_node 65533
		tasks 2147483646
		nodes 2147483647
		max_nodes 2147483647
		time $((35791393 * 60))
		disk $((4294967293 * MiB))
	END
}

@test "an expression is refused" {
	refuses 'ram_per_node: Slurm needs an amount' flags '{"ram_per_node":{"expr":"TARGET.Memory"}}'
}

@test "a name that Slurm would split is refused" {
	refuses 'split "a,b"' flags '{"partitions":["a,b"]}'
	refuses 'split' flags '{"licenses":{"a:9,b":1}}'
	refuses 'split' flags '{"gpus":1,"gpu_type":"x:8"}'
}

@test "what Slurm cannot express is named, and --strict refuses it" {
	local request
	for request in '{"gpus":1,"gpu_ram":"16G"}' '{"gpu_type":"a100"}' '{"nodes":4,"tasks":2}' \
		'{"extra":{"condor":["rank = Memory"]}}'; do
		warns 'stdin:1' flags "$request"
		refuses 'refused: ' flags "$request" --strict
	done
}

@test "extra options get their long names" {
	gives '--hold --output=a --mail-type=END --site=x --site-flag' \
		flags '{"hold":true,"extra":{"sbatch":["-o","a","--mail-t=END","--site","x","--site-flag"]}}'
}

@test "a refusal is honoured, and later requests are still written" {
	try 1 rc-to-sbatch <<<'{"vcpus":1} {"refused":"too big"} {"vcpus":2}'
	same "$out" $'--cpus-per-task=1\n--cpus-per-task=2'
	holds "$err" 'refused: too big'
}

@test "the four formats" {
	local request='{"name":"a b","vcpus":2}'
	gives "--job-name='a b' --cpus-per-task=2" flags "$request" --format=line
	gives '--job-name=a b|--cpus-per-task=2|' flags "$request" --format=nul
	gives $'#SBATCH --job-name="a b"\n#SBATCH --cpus-per-task=2' flags "$request" --format=script
	gives '["--job-name=a b","--cpus-per-task=2"]' flags "$request" --format=json
	gives '--hold||--ntasks=2|' flags '{"hold":true} {"tasks":2}' --format=nul
}

@test "any text comes back from the shell and from a directive as it went in" {
	local name request words
	for name in "it's" 'a"b' '$(touch x)`touch x`' "a\\" 'a\ b' ' #x ' '*' '~' $'a\tb' 'é;&' hetjob : '!x'; do
		request=$(jq -cn --arg name "$name" '{$name}')
		eval "words=($(flags "$request"))"
		same "${#words[@]}:${words[0]}" "1:--job-name=$name"
		script "$(flags "$request" --format=script)"
		reads "$request" rc-parse job.sh
	done
	[ ! -e x ]
}

@test "a newline is refused where it would end the line" {
	refuses 'newline' flags '{"name":"a\nb"}'
	refuses 'newline' flags '{"name":"a\n#SBATCH -N9"}' --format=script
	gives '["--job-name=a\nb"]' flags '{"name":"a\nb"}' --format=json
}

@test "a second request in one script is not passed over in silence" {
	warns 'a script holds one request' flags '{"vcpus":1} {"tasks":2}' --format=script
}

@test "a repeated key is found however it is spelled, and keys that look alike are no repeat" {
	rejects 'given twice' rc-to-sbatch <<<'{"ram":1,"vcpus":2,"ram":3}'
	rejects 'given twice' rc-to-sbatch <<<'{"ram":1,"\u0072am":3}'
	rejects 'given twice' rc-to-sbatch <<<'{"gres":{"fpga":1,"fpga":2}}'
	gives '--gres=axb:1,ayb:2' rc-to-sbatch <<<'{"gres":{"axb":1,"ayb":2}}'
}

@test "one task of one CPU gets --mem, which no number of threads can double" {
	gives '--cpus-per-task=1 --mem=70000M' flags '{"ram":"70000M","vcpus":1}'
	gives '--cpus-per-task=2 --mem-per-cpu=35000M' flags '{"ram":"70000M","vcpus":2}'
}

@test "control characters never reach the terminal, and still reach sbatch" {
	try 0 flags '{"name":"a\u001b[2J\t\u009b\u007f'\''é\r"}'
	LC_ALL=C try 1 grep -P '[\x00-\x1f\x7f\x9b]' <<<"$out"
	line=$(flags '{"name":"a\u001b[2J\t\u009b\u007f'\''é\r"}')
	gives $'--job-name=a\e[2J\t\302\233\177\'é\r' sh -c "printf %s $line"
}

@test "the options of Slurm 26.05 are read and written, and older requests keep theirs" {
	local line='--spread-segments --consolidate-segments --resources=flat:2 --mem-update=20@5 --container-type=x --external --requeue=expedite'
	reads '{"site_resources":"flat:2","spread_segments":true,"consolidate_segments":true,
		"extra":{"sbatch":["--mem-update=20@5","--container-type=x","--external","--requeue=expedite"]}}' \
		args --spread-segments --consolidate-segments --resources flat:2 --mem-update 20@5 --container-type=x --external --requeue=expedite
	gives "$line" flags "$out"
	gives --resources=a flags '{"extra":{"sbatch":["--resources=a"]}}'
	reads '{"features":"a","spread":true}' args --cons=a --spread
}
