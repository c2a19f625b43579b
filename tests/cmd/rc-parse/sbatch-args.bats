#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # helper.bash sets out and err; each test is a subshell
# sbatch's command line and the values of its options.
load ../../helper

@test "short, long, bundled and abbreviated options, the last one winning" {
	reads '{"tasks":4,"hold":true,"partitions":["a","b"],"ram_per_cpu":1048576,"tasks_per_node":2}' \
		args -n 9 -Hn4 --part a,b --mem-per-c=1 --tasks-per-node 2
	rejects '"--cpus" is ambiguous' args --cpus=2
	rejects 'takes no "="' args -c=2
	rejects '--time: needs a value' args --time
	rejects 'takes no value' args --hold=yes
	reads '{"exclusive":"user"}' args --exclusive=user
}

@test "no argument, no script and no stdin are needed" {
	gives '{}' args <&-
	same "$(echo untouched | { args -n1; cat; })" $'{"tasks":1}\nuntouched'
	rejects 'would use it up' args <(echo '#!/bin/sh' || true)
}

@test "the script's arguments are no options, and its path stays out of the request" {
	script '#SBATCH -c2'
	reads '{"vcpus":2,"tasks":3,"arguments":["-n9",":","--mem=1"]}' args -n3 job.sh -n9 : --mem=1
	reads '{"vcpus":2}' args -- job.sh
	rejects 'missing.sh: No such file' args missing.sh
	rejects '--wrap takes' args --wrap=true job.sh
}

@test "the script is sought under --chdir, then along PATH" {
	mkdir sub
	(cd sub && script '#SBATCH -n3')
	PATH=$PATH:$PWD/sub reads '{"tasks":3}' args job.sh
	script '#SBATCH -n2'
	reads '{"tasks":3,"extra":{"sbatch":["--chdir=sub"]}}' args -D sub job.sh
	reads '{"tasks":2,"extra":{"sbatch":["--chdir=sub"]}}' args -D sub ./job.sh
}

@test "other options are kept, a plug-in's too" {
	script '#SBATCH --site value --mail-type=END -o first'
	reads '{"extra":{"sbatch":["--site=value","--mail-type=END","--output=x","--mail-type=FAIL",
		"--image=a b","--site-flag"]}}' args -ox --mail-type FAIL --image 'a b' --site-flag job.sh
	warns 'did you mean --ntasks-per-node?' args --ntask-per-node=2
	warns 'did you mean --mem?' args --memory=4G
	rejects 'remove the spaces' args --mem = 4G
	rejects 'options go after --' rc-parse --from=sbatch-args -N2
	warns 'sbatch will refuse "finished"' args --mail-type=finished
	same "$out" '{"extra":{"sbatch":["--mail-type=finished"]}}'
}

@test "the command line goes over SBATCH_*, which goes over the script" {
	script '#SBATCH -p script -A script -q script --overcommit'
	export SBATCH_PARTITION=env SBATCH_ACCOUNT=env SBATCH_NTASKS=9 SBATCH_OVERCOMMIT=0 SBATCH_EXCLUSIVE=
	reads '{"partitions":["line"],"account":"env","qos":"script","exclusive":true}' args -p line job.sh
	SBATCH_TIMELIMIT=soon rejects 'SBATCH_TIMELIMIT: "soon"' args
}

@test "two memory options conflict, unless one is the environment's" {
	script '#SBATCH --mem=8'
	rejects 'together with --mem' args --mem-per-cpu=1 job.sh
	SBATCH_MEM_PER_CPU=1 reads '{"ram_per_node":8388608}' args job.sh
	SBATCH_MEM_PER_CPU=1 SBATCH_MEM_PER_NODE=1 rejects 'together' args
	rejects 'together' args -c2 --cpus-per-gpu=2
	rejects 'together' args -c2 --tres-per-task=cpu=4
	rejects 'together' args --exclusive --oversubscribe
}

@test "on the command line, carried options also travel backwards" {
	try 0 args -n1 : --mem=1 : --mem=2 : -n1
	same "$(jq -c '[.components[].ram_per_node / 1048576]' <<<"$out")" '[2,1,2,2]'
	reads '{"components":[{"ram_per_cpu":1048576},{},{"ram_per_node":1048576}]}' args --mem-per-cpu=1 : : --mem=1
	reads '{"components":[{},{"hint":"nomultithread"},{"hint":"nomultithread"}]}' args : --hint=nomultithread :
}

@test "the last group serves all further components of the script" {
	script '#SBATCH -n1' '#SBATCH hetjob' '#SBATCH -n2' '#SBATCH hetjob' '#SBATCH -n3'
	reads '{"components":[{"tasks":1,"vcpus":2},{"tasks":5},{"tasks":5}]}' args -c2 : -n5 job.sh
}

@test "memory is whole MiB, with K, M, G or T" {
	local text mib
	while read -r text mib; do
		gives "{\"ram_per_node\":$((mib * MiB))}" args --mem="$text"
	done <<-END
		010 10
		1025K 2
		2gb 2048
		1T 1048576
	END
	gives '{"ram_per_node":"all"}' args --mem-per-cpu=0
	rejects '--mem: "1.5G" is not a whole number (try 1536M)' args --mem=1.5G
	for text in 1GiB 1B 1P 1e3 0x10 -1 '' 17592186044416T 9223372036854775807; do
		rejects '--mem: ' args --mem="$text"
	done
	rejects '--mem: ' args --mem=bad --mem=1G
}

@test "time has six forms, and rounds up to a minute" {
	local text seconds
	while read -r text seconds; do
		gives "{\"time\":$seconds}" args -t "$text"
	done <<-END
		90 5400
		2:01 180
		0:0:61 120
		1-2 93600
		1-2:03 93780
		1-2:03:00 93780
		0:0 "unlimited"
		-1 "unlimited"
		infinite "unlimited"
	END
	for text in 1h 1.5 :5 1:2:3:4 -5 ''; do
		rejects 'is not a time' args -t "$text"
	done
}

@test "values that sbatch would wrap are errors" {
	local option limit
	while read -r option limit; do
		try 0 args "$option=$limit"
		rejects 'too large' args "$option=$((limit + 1))"
		rejects 'too large' args "$option=99999999999999999999999"
	done <<-END
		--time 35791393
		--cpus-per-task 65533
		--ntasks-per-node 65533
		--mincpus 65533
		--ntasks 2147483646
		--nodes 2147483647
		--tmp 4294967293
	END
	for option in -c0 -n0 -N0 -c-1 -c1.5 -c1k -N3-2 -N2-; do
		rejects "\"${option:2}\"" args "$option"
	done
}

@test "node counts" {
	gives '{"nodes":2,"max_nodes":1024}' args -N 2-1k
	gives '{"nodes":2}' args -N 2-2
	gives '{"nodes":1,"max_nodes":5,"node_counts":"1-6:2"}' args -N 1-6:2
	gives '{"tasks":4,"nodes":2,"max_nodes":4}' args -N 2-8 -n4
	warns 'lowers 4 to 2' args -N4 -n2
	same "$out" '{"tasks":2,"nodes":2}'
	reads '{"sockets_per_node":2,"cores_per_socket":4,"tasks":8}' args -B '2:4:*'
}

@test "GPUs and other generic resources" {
	reads '{"gpus_per_node":1}' args --gres=gpu
	reads '{"gpus_per_node":2,"gpu_type":"1g.5gb","gres":{"scratch":1024}}' args --gres=gres/gpu:1g.5gb=2,scratch:1k
	reads '{"gpus":8,"gpus_per_task":2,"gpu_type":"A"}' args -G A:8 --gpus-per-task=A:2
	reads '{"gres":{"gpu:a":1,"gpu:b":2}}' args --gres=gpu:a,gpu:b:2
	reads '{"gpus_per_node":2}' args --gres=gpu:2 --gpus-per-node=3
	reads '{"vcpus":2,"gpus_per_task":1,"licenses_per_task":{"x":3}}' args --tres-per-task=cpu=2,gres/gpu=1,license/x:3
	gives '{}' args --gres=gpu:4 --gres=none --gpus=0
	for value in gpu: gpu:-1 gpu:1.5 gpu:a:b :2 gpu:99999999999999999999; do
		rejects '--gres: ' args --gres="$value"
	done
	rejects 'no count' args --gpus-per-task=a100
}

@test "a placeholder that is overridden is no error, where sbatch never looks at it" {
	script '#SBATCH --gres=gpu:a100:$N -L a:$N --hint=$H'
	reads '{"gpus_per_node":1,"licenses":{"a":1},"hint":"multithread"}' args --gres=gpu -La --hint=multithread job.sh
	rejects 'job.sh:2: --gres: "$N" is not a count' args -La --hint=multithread job.sh
}

@test "a plug-in's flag does not swallow the script" {
	mkdir sub
	(cd sub && script '#SBATCH -n3')
	reads '{"tasks":3,"extra":{"sbatch":["--chdir=sub","--x11"]}}' args -D sub --x11 job.sh
	warns '"typo.sh" is not a batch script' args --x11 typo.sh
}

@test "licenses add up" {
	gives '{"licenses":{"a":3,"B@db":1}}' args -L a:2,B@db,a
	rejects 'NAME[:COUNT]' args -L a:x
	rejects 'too large' args -L a:2147483647,a
}

@test "a hint gives way to the options that it stands for" {
	warns 'ignores it' args --hint=nomultithread --ntasks-per-core=2
	same "$out" '{"tasks_per_core":2}'
	SBATCH_THREADS_PER_CORE=2 gives '{"hint":"nomultithread"}' args --hint=nomultithread
	rejects 'is not one of' args --hint=fast
}

@test "every option that decides placement is a field, and is written back" {
	local line='--job-name=j --account=a --partition=p,q --qos=q --nodes=2-4 --ntasks=8'
	line+=' --ntasks-per-node=4 --cpus-per-gpu=2 --mem-per-gpu=5M --gpus=t:8 --gpus-per-socket=t:1'
	line+=' --gres=gpu:t:2,x:y:3 --tres-per-task=gres/z:1,license/l:2 --gres-flags=enforce-binding'
	line+=' --tmp=7M --time=1-02:03:00 --time-min=0-00:04:00 --licenses=l:2 --exclusive=mcs --hold'
	line+=' --array=1-5%2 --constraint=a --prefer=b --batch=c --nodelist=n1 --exclude=n2'
	line+=' --reservation=r --clusters=c,d --cluster-constraint=e --use-min-nodes --spread-job'
	line+=' --contiguous --switches=1@5 --segment=2 --distribution=plane=2 --ntasks-per-socket=2'
	line+=' --ntasks-per-core=1 --ntasks-per-gpu=1 --mincpus=3 --sockets-per-node=2'
	line+=' --cores-per-socket=2 --threads-per-core=1 --core-spec=0 --overcommit --bb=x'
	# shellcheck disable=SC2086 # a list of words
	try 0 args $line
	same "$(jq .extra <<<"$out")" null
	gives "$line" rc-to-sbatch <<<"$out"
}

# What is expected is what scontrol show job had under Slurm 24.11 and 26.05.
@test "a file of nodes is read as their list" {
	printf '%s\n' n2 '#c' '' 'n1,n2 # c' >h
	reads '{"nodelist":"n[1-2]"}' args -F h
	reads '{"nodelist":"n[1-2]","exclude":"n[1-2]"}' args -w ./h -x ./h
	reads '{"nodelist":"n2,n1,n2","distribution":"arbitrary","tasks":2}' args -F h -m arbitrary -n2
	export SLURM_HOSTFILE=h
	reads '{"nodelist":"n2,n1,n2","distribution":"arbitrary"}' args -m block
	reads '{"nodelist":"n2,n1","distribution":"arbitrary","tasks":2}' args -n2
	reads '{"nodelist":"n3"}' args -w n3
	script '#SBATCH -n2'
	reads '{"tasks":2}' rc-parse job.sh
}

@test "a file of nodes that is not plain is kept by its name, and a pipe is not drained" {
	for text in 'n1*3' ' n1' 'n1 slots=4' $'n1\r' '' 'n[1'; do
		echo "$text" >h
		warns 'only the name of the file "h" is kept' args -F h
		same "$out" '{"nodefile":"h"}'
	done
	SLURM_HOSTFILE=none warns 'No such file' args
	same "$out" '{"nodelist":"./none","distribution":"arbitrary"}'
	same "$(echo n1 | { args -F /dev/stdin 2>/dev/null; cat; })" $'{"nodefile":"/dev/stdin"}\nn1'
}

@test "another user's script cannot have the caller's files shown" {
	((EUID == 0)) || skip 'only root can give a file away'
	echo secret >private
	script '#SBATCH -x ./private'
	reads '{"exclude":"secret"}' rc-parse job.sh
	chown 1 job.sh
	warns "another user's" rc-parse job.sh
	same "$out" '{"exclude":"./private"}'
	echo a:secret >private
	warns 'not a plain list' args -F private
	lacks "$out$err" secret
}

@test "the wait for switches is the last that is given, apart from their number" {
	script '#SBATCH --switches=1@2'
	reads '{"switches":"2@2"}' args --switches=2 job.sh
	export SBATCH_WAIT4SWITCH=5
	reads '{"switches":"1@5"}' args job.sh
	reads '{"switches":"1@3"}' args --switches=1@3
	gives '{}' args
}
