#!/usr/bin/env bats
# shellcheck disable=SC2034,SC2089,SC2090,SC2154 # the quotes are JSON; helper.bash has the rest
# Moving a job between schedulers.  tests/live/move.bats runs such jobs on the real ones.
load ../helper

sub() {
	printf '%s\n' "$@" >job.sub
	rc-parse job.sub
}

to_slurm() {
	sub "$@" | rc-to-sbatch --strict
}

# to_condor LINE...: converts a script of these lines, and joins the result with ";".
to_condor() {
	script '#SBATCH --mem=1M' "$@"
	chmod +x job.sh
	rc-parse job.sh | rc-to-classad --executable=job.sh | paste -sd ';'
}

# task INDEX: runs new.sh with the variables that Slurm gives a task of two CPUs.
task() {
	env -u OMP_NUM_THREADS SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID="$1" SLURM_CPUS_PER_TASK=2 SLURM_TASKS_PER_NODE=1 \
		SLURM_SUBMIT_DIR="$PWD" sh new.sh
}

@test "an array comes back from HTCondor as it went, with its throttle" {
	for array in 0-99 1-10%2 3-9:3 1,4,9%1 5; do
		reads "{\"ram_per_node\":$MiB,\"array\":\"$array\"}" rc-parse \
			< <(rc-to-classad --strict --executable=x <<<"{\"ram\":\"1M\",\"array\":\"$array\"}")
	done
	gives --array=0-99 to_slurm 'executable = x' 'queue 100'
}

@test "a submit file's files, folder, environment and mail become options" {
	gives '--array=0-2 --chdir=run --input=in --output=o.%A.%a --error=%3a%%.err' to_slurm 'initialdir = run' 'input = in' \
		'base = o.$(Cluster)' 'output = $(base).$(Process)' 'error = $INT(ProcId,%03d)%.err' 'queue 3'
	gives '--output=x.%j.0 --error=/dev/null' to_slurm 'executable = x' 'output = $(executable).$(Cluster).$(Process)' queue
	gives "--export='ALL,A=1,B=2 3' --mail-type=END,FAIL --mail-user=a@b" \
		to_slurm 'environment = A=1;B=2 3' 'getenv = true' 'notification = Complete' 'notify_user = a@b' queue
	refuses '"notify_user = ' to_slurm 'notification = Error' 'notify_user = $(x)@b' 'queue x in (a b)'
	refuses 'the arguments over (try --script)' to_slurm 'arguments = a' queue
	refuses 'the output file over' to_slurm 'output = $(x)' 'queue x in (a b)'
	refuses '"output = $(x)"' rc-to-sbatch --strict <<<'{"extra":{"condor":["output = $(x)"]}}'
	refuses '"output = $$(Arch)"' to_slurm 'output = $$(Arch)' queue
}

@test "a script gets its arguments and variables, and they stay text" {
	script 'printf "<%s>" "$@" "$TASK" "$TEXT" "$OMP_NUM_THREADS"'
	sub "arguments = \"\$(Cluster) 'a ''b'' \"\"c' '' \`d\`;*\"" "environment = \"TASK=t\$INT(Process,%02d) TEXT='\$x  y'\"" 'queue 9' |
		rc-to-sbatch --strict --script=job.sh >new.sh
	gives '<7><a '\''b'\'' "c><><`d`;*><t08><$x  y><2>' task 8
}

@test "each job gets its own item, in a script or through --executable" {
	script 'echo "$1 $(cat)"; echo oops >&2'
	chmod +x job.sh
	mkdir a b && echo first >a/in && echo second >b/in
	sub 'initialdir = $(x)' 'input = in' 'output = $(x).out' 'error = $(x).out' 'arguments = $(n)' 'queue x,n from (' 'a 5' 'b 6' ')' >request
	for option in --script --executable; do
		rc-to-sbatch --strict $option=job.sh request >new.sh
		task 0 && task 1
		same "$(cat a/a.out b/b.out)" $'5 first\noops\n6 second\noops'
		rm ./?/?.out
	done
	same "$(rc-to-classad --executable=job.sh request 2>/dev/null | rc-parse | jq -c '.job_lines | map(split("\n")[:4])')" \
		"$(jq -c '.job_lines | map(split("\n")[:4])' request)"
}

@test "a script for another interpreter is called, not changed" {
	printf '%s\n' '#!/usr/bin/awk -f' 'BEGIN { print ARGV[1] }' >job.awk
	chmod +x job.awk
	sub 'arguments = $(Process)' 'queue 2' | rc-to-sbatch --strict --script=job.awk >new.sh
	gives 1 task 1
}

@test "a batch script's files, environment, mail and variables become commands" {
	try 0 to_condor '#SBATCH -a 1-3 -c 2 -J n -D run -o %x-%A_%3a%%.out --export=PATH,A=b' \
		'#SBATCH --mail-type=FAIL --mail-user=a@b' 'echo $SLURM_ARRAY_TASK_MAX # of $SLURM_ARRAY_JOB_ID'
	same "$err" ''
	local file='n-$(Cluster)_$INT(SLURM_ARRAY_TASK_ID,%03d)%.out'
	holds "$out" "initialdir = run;output = $file;error = $file;notification = Error;notify_user = a@b;getenv = HOME,USER,LOGNAME,PATH;"
	holds "$out" '"A=b SLURM_ARRAY_TASK_ID=$INT(SLURM_ARRAY_TASK_ID) SLURM_CPUS_PER_TASK=2 SLURM_ARRAY_TASK_MAX=3 '
	holds "$(to_condor '#SBATCH -a 1-3 -o %j' true)" 'output = $(Cluster)$INT(Process,%05d);'
	try 0 to_condor true
	holds "$out" 'output = slurm-$(Cluster).out;error = slurm-$(Cluster).out;getenv = true;'
	args job.sh "a 'b" '' '"$(c)' | rc-to-classad --executable=job.sh >new.sub
	holds "$(<new.sub)" "arguments = \"'a ''b' '' \"\"\$(DOLLAR)(c)\""
}

@test "a script that is not executable is run through its interpreter" {
	printf '%s\n' '#! /bin/sh -e -u ' '#SBATCH --mem=1M' >job.sh
	try 0 rc-to-classad --strict --executable=job.sh < <(args job.sh a)
	holds "$out" $'executable = /bin/sh\ntransfer_executable = false\ntransfer_input_files = job.sh\n'
	holds "$out" "arguments = \"'-e -u' ./job.sh a\""
	try 0 rc-to-classad --strict --executable=job.sh < <(args --chdir=run job.sh)
	holds "$out" "arguments = \"'-e -u' $(pwd -P)/job.sh\""
	printf '%s\n' 'executable = job.sh' queue >job.sub
	refuses 'chmod +x' rc-to-classad --strict --exec -- true job.sub < <(rc-parse job.sh)

	printf '%s\n' '#!/usr/bin/awk -f' 'BEGIN { print ARGV[1] }' >job.awk
	sub 'arguments = a' queue | rc-to-sbatch --strict --script=job.awk >new.sh
	gives a task 0
}

@test "a name that sbatch would take for something else still names its file" {
	gives '--output=./none --error=/dev/null' to_slurm 'output = none' queue
	script pwd
	mkdir -p d%j other/d%j
	sub 'initialdir = d%j' 'output = o' queue | rc-to-sbatch --strict --script=job.sh >new.sh
	CDPATH=$PWD/other task 0
	same "$(<d%j/o)" "$PWD/d%j"
}

@test "jobs that number their own tasks keep those numbers" {
	script 'echo "$SLURM_ARRAY_TASK_ID $1"'
	sub 'n = $(Process) + 1' 'environment = SLURM_ARRAY_TASK_ID=$INT(n)' 'arguments = $(Process)' 'queue 2' |
		rc-to-sbatch --strict --script=job.sh >new.sh
	gives '2 1' task 1
	refuses 'the environment over' to_slurm 'environment = SLURM_ARRAY_TASK_ID=7' queue
}

@test "the job's folder and user do not rest on variables that are unset, stale or hold a quote" {
	mkdir "bob's" && cd "bob's"
	holds "$(to_condor 'cd $SLURM_SUBMIT_DIR')" "SLURM_SUBMIT_DIR='$(dirname "$(pwd -P)")/bob''s'"
	cd ..
	holds "$(to_condor '#SBATCH -o %u' 'cd $SLURM_SUBMIT_DIR')" "SLURM_SUBMIT_DIR='\$ENV(PWD)'"
	try 0 env -u USER PWD=/ rc-to-classad --executable=job.sh < <(rc-parse job.sh)
	holds "$out" "SLURM_SUBMIT_DIR=$(pwd -P)"
	holds "$out" "output = $(id -un)"
}

@test "a file with more values of single jobs than a file may have names is read back" {
	seq 1500 >items
	sub 'request_memory = 1G' 'arguments = $(x)' 'output = $(x).o' 'error = $(x).e' 'queue x from items' |
		rc-to-classad --strict --executable=x >new.sub
	gives $'1500\narguments = 1500\noutput = 1500.o\nerror = 1500.e' jq -r '.job_lines | length, last' < <(rc-parse new.sub)
}

@test "what cannot move is named, placement first" {
	warns srun to_condor '#SBATCH --comment=x --dependency=afterok:1' '# sbcast' 'time srun a $SLURM_JOB_NODELIST'
	same "$(grep -oE 'dependency|srun|sbcast|comment|NODELIST' <<<"$err" | xargs)" 'dependency srun comment NODELIST'
	warns 'nothing will set its SLURM_NODELIST' to_condor 'export SLURM_MINE=1' 'echo SLURM_NODELIST=$SLURM_NODELIST $SLURM_MINE'
	lacks "$err" MINE
	sub 'log = a.log' 'requirements = a' 'request_gpus = 1' 'gpus_minimum_capability = 8' queue >request
	warns log rc-to-sbatch request
	same "$(grep -oP '"\K\w+' <<<"$err" | xargs)" 'requirements gpus_minimum_capability log'
	script true
	warns 'not in every slot' rc-to-sbatch --script=job.sh < <(sub 'universe = parallel' 'machine_count = 2' 'output = o' queue)
	warns '"shell = a | b"' rc-to-sbatch < <(sub 'shell = a | b' queue)
	warns '"shell = a | b" is overridden' rc-to-classad --executable=x < <(sub 'shell = a | b' queue)
}

@test "a script that stays with Slurm is left as it is" {
	script '#SBATCH --cpus-per-task=2' 'srun a $OMP_NUM_THREADS $_CONDOR_SLOT'
	gives "$(<job.sh)" rc-to-sbatch --strict --script=job.sh < <(rc-parse job.sh)
}

@test "Slurm gets the first run's amount, and the later ones are named" {
	for amount in '2048 * (NumJobStarts + 1)' 'ifThenElse(MY.MemoryUsage =!= undefined, MemoryUsage * 2, 2048)' '2G, 8G'; do
		sub "request_memory = $amount" queue >request
		warns 'every run gets' rc-to-sbatch request
		same "$out" --mem=2048M
		refuses 'every run gets' rc-to-sbatch --strict request
		try 0 rc-check-hetjob --cluster="$ROOT/man/examples/cluster.json" --on-doubt=refuse request
	done
	gives '--cpus-per-task=3 --mem=300M' to_slurm 'request_cpus = 3' 'request_memory = 100 * RequestCpus' queue
	refuses 'not the expression' to_slurm 'request_memory = TARGET.Memory' queue
}

@test "--exec keeps a file's environment, and is not overridden by its attributes" {
	local request='{"ram":"2G","array":"1-2"}' run=(rc-to-classad --strict --executable=x --exec -- ./stub)
	printf '%s\n' '#!/bin/sh' 'printf "%s\n" "$@"' >stub && chmod +x stub
	printf '%s\n' 'environment = "A=1"' '+RequestMemory = 100' 'shell = true' >job.sub
	try 0 "${run[@]}" job.sub <<<"$request"
	holds "$out" $'\n+RequestMemory = 2048\n'
	holds "$out" 'environment = "A=1 SLURM_ARRAY_TASK_ID=$INT(SLURM_ARRAY_TASK_ID)"'
	holds "$out" $'\nshell = \n'
	echo 'environment = A=1;B=2' >job.sub
	try 0 "${run[@]}" job.sub <<<"$request"
	holds "$out" 'environment = A=1;B=2;SLURM_ARRAY_TASK_ID='
	echo '+Environment = "A=1"' >job.sub
	refuses 'without erasing' "${run[@]}" job.sub <<<"$request"
	refuses 'own -append overrides' "${run[@]}" -append 'request_memory = 1' <<<"$request"
}

@test "a file's own queue statement serves an array that it fits" {
	sub 'request_memory = 1G' 'output = $(x)' 'queue x in (a b c)' >request
	try 0 rc-to-classad --strict request --exec -- true job.sub
	echo queue >job.sub
	refuses 'must make its 3 jobs' rc-to-classad --strict request --exec -- true job.sub
	warns 'must make its 3 jobs' rc-to-classad request
}

# random_part: sets $part to the members of a request.
random_part() {
	local choices
	part='"name":"n"'
	for choices in '"ram":N "ram_per_cpu":N "ram_per_node":N "ram_per_node":N,"retry_ram":"9T" "ram_per_gpu":N' \
		'"vcpus":n "vcpus":1 "vcpus_per_gpu":n' '"tasks":n "tasks_per_node":n "tasks":n,"tasks_per_node":6' \
		'"nodes":1 "nodes":n "nodes":2,"max_nodes":5' '"gpus":n "gpus_per_node":n "gpus_per_task":n' '"disk":N' \
		'"time":n000' '"licenses":{"a":n}' '"gres":{"fpga":n}' "$1"; do
		# shellcheck disable=SC2086 # a list of words
		pick $choices '' ''
		draw $((1 << 30)) && picked=${picked/:N/:$((drawn * 9 + MiB))}
		draw 6 && picked=${picked/:n/:$((drawn + 1))}
		part+=${picked:+,$picked}
	done
}

# Appends to trips each request that is written without a loss, and what is read back.
round_trips() {
	local seed=$1 i part request writer
	set -f
	for ((i = 0; i < 150; i++)); do
		random_part '"array":"0-n" "array":"2-40:n%3" "array":"9,1-4"'
		request="{${part/-n/-7}}"
		((i % 5)) || { random_part '' && request="{\"components\":[{$part}," && random_part '' && request+="{$part}]}"; }
		for writer in rc-to-sbatch rc-to-classad; do
			$writer --strict --executable=x <<<"$request" >written 2>/dev/null || { same "$?" 1; continue; }
			echo "$request" >>trips
			rc-parse written >>trips
		done
	done
}

@test "no request comes back with less of anything, or fewer jobs, unless a loss was named" {
	round_trips 15
	rc-parse --usage trips >measured
	gives '' jq -cs -f "$BATS_TEST_DIRNAME/move.jq" measured
	(($(wc -l <measured) > 300))
}
