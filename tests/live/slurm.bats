#!/usr/bin/env bats
# lab: slurm-lab clusters/small
# shellcheck disable=SC2034,SC2154 # helper.bash reads seed, and sets drawn and picked
load ../helper
load ../examples
load slurm

# submit FORM REQUEST: submits it held, as a line that a shell reads or as a script.
submit() {
	if [[ $1 == line ]]; then
		eval "sbatch $(rc-to-sbatch <<<"$2") --parsable --hold --wrap=true"
	else
		script true
		rc-to-sbatch --script=job.sh --exec -- sbatch --parsable --hold <<<"$2"
	fi
}

@test "12e9 bytes on 4 CPUs run with 4 CPUs and 11448 MiB, with or without hyperthreads" {
	for partition in batch smt; do
		job=$(rc-to-sbatch --exec -- sbatch --parsable -p $partition -o $partition.out \
			--wrap='echo $SLURM_CPUS_ON_NODE $SLURM_MEM_PER_CPU' <<<'{"ram":12000000000,"vcpus":4}')
		eventually in_state "$job" COMPLETED
		holds "$(recorded "$job" AllocTRES)" 'cpu=4,mem=11448M,node=1'
		same "$(<$partition.out)" '4 2862'
	done
}

@test "each component is recorded as meant, whatever leaks between them" {
	local keys='Account|TimeLimit|ExcNodeList|NumTasks|MinMemory[A-Za-z]+|ReqB:S:C:T|Prefer|TresPerNode'
	for form in line script; do
		job=$(submit $form '{"components":[
			{"account":"a","time":"10m","tasks":1,"vcpus":2,"ram_per_node":"1G","exclude":"n1","hint":"nomultithread"},
			{"account":"b","time":"20m","tasks":3,"preferred_features":"intel"},
			{"account":"a","time":"unlimited","tasks":4,"ram_per_cpu":"5M"},
			{"account":"c","time":"2h","tasks":1,"ram":"3G","partitions":["gpu"],"gpus_per_node":2,"exclude":"g2"}]}')
		same "$(recorded "$job" "$keys")" "$(cat <<-END
			Account=a TimeLimit=00:10:00 ExcNodeList=n1 NumTasks=1 ReqB:S:C:T=0:0:*:1 MinMemoryCPU=512M
			Account=b TimeLimit=00:20:00 NumTasks=3 ReqB:S:C:T=0:0:*:* MinMemoryCPU=100M Prefer=intel
			Account=a TimeLimit=UNLIMITED NumTasks=4 ReqB:S:C:T=0:0:*:* MinMemoryCPU=5M
			Account=c TimeLimit=02:00:00 ExcNodeList=g2 NumTasks=1 ReqB:S:C:T=0:0:*:* MinMemoryNode=3G TresPerNode=gres/gpu:2
		END
		)"
	done
}

@test "rival options that are yet to come break a command line, so it is refused" {
	try 1 sbatch -H -n1 : -c2 : -p gpu -G1 --cpus-per-gpu=2 --wrap=true
	holds "$err" 'mutually exclusive'
	request='{"components":[{},{"vcpus":2},{"partitions":["gpu"],"gpus":1,"vcpus_per_gpu":2}]}'
	refuses 'in conflict on component 0' rc-to-sbatch <<<"$request"
	submit script "$request"
	try 2 args -n1 : -c2 : -p gpu -G1 --cpus-per-gpu=2
}

@test "tasks per GPU and a rival in another component break a command line, but not a script" {
	local line=(-N1 --ntasks-per-node=2 : -p gpu -G1 --ntasks-per-gpu=2)
	try 1 sbatch -H "${line[@]}" --wrap=true
	holds "$err" 'mutually exclusive'
	rejects 'refuses --ntasks-per-gpu together with --ntasks-per-node' args "${line[@]}"
	request='{"components":[{"nodes":1,"tasks_per_node":2},{"partitions":["gpu"],"gpus":1,"tasks_per_gpu":2}]}'
	refuses 'in conflict with the tasks_per_gpu of component 1' rc-to-sbatch <<<"$request"
	submit script "$request"
}

@test "a job whose leaks were undone with empty values runs" {
	for form in line script; do
		job=$(submit $form '{"components":[{},{"name":"x","exclude":"n[1-3]","preferred_features":"intel"},{}]}')
		scontrol release "$job"
		eventually in_state "$job" COMPLETED
		same "$(recorded "$job" NodeList | sed -n 2p)" NodeList=n4
	done
}

@test "awkward names and folders arrive as the same text" {
	for name in "it's" 'a "b" c' '$(id) `id` $HOME' "a\\" 'a\ b\\c' '#x y#' ' lead' '*' 'é;&|' hetjob : $'a\tb'; do
		for form in line script; do
			job=$(submit $form "$(jq -cn --arg name "$name" '{$name, extra: {sbatch: ["-D", "/a/\($name)"]}}')")
			same "$(squeue -h -j "$job" -o '<%j><%Z>')" "<$name></a/$name>"
		done
	done
}

@test "SBATCH_* does not override the request in a script" {
	job=$(SBATCH_MEM_PER_NODE=100M SBATCH_ACCOUNT=site submit script '{"ram":"8G"}')
	same "$(recorded "$job" 'Account|MinMemoryNode')" 'Account=site MinMemoryNode=8G'
}

@test "--gres overrides --gpus-per-node, as rc-parse has it" {
	if [[ $(sbatch --test-only --gres=gpu:1 --gpus-per-node=1 --wrap=true 2>&1 || true) == *'mutually exclusive'* ]]; then
		skip 'this Slurm refuses the two together, as 26.05 does'
	fi
	job=$(sbatch --parsable -p gpu --gres=gpu:2 --gpus-per-node=3 -o out --wrap='echo $SLURM_GPUS_ON_NODE')
	eventually in_state "$job" COMPLETED
	same "$(<out)" "$(args --gres=gpu:2 --gpus-per-node=3 | jq .gpus_per_node)"
}

# Sets $words to some options of one component.
draw_options() {
	local options
	words=()
	set -f
	for options in '-n2 -n4 --ntasks-per-node=2' '-N1 -N2 --nodes=1-2' '-c2 --cpus-per-t=3' '-t90 -t0:61 -t0' \
		'--mem=1025K --mem=0 --mem-per-cpu=3G' '-Aa -Ab' '-pall -psmt,batch' '-xn1 -xn[2-3]' '-Jx --comment=y' \
		'--hint=nomultithread --hint=multithread --threads-per-core=1 -B1:2' '--exclusive -s --tmp=1G --nice=5'; do
		# shellcheck disable=SC2086 # a list of words
		set -- $options
		draw $(($# * 5))
		((drawn >= $#)) || words+=("${@:drawn+1:1}")
	done
	set +f
}

# Where memory had to change its form so as not to leak, its amount is left to the test above.
same_job() {
	local unless_converted=''
	[[ $(grep -o 'MinMemory[A-Za-z]*' <<<"$1") == "$(grep -o 'MinMemory[A-Za-z]*' <<<"$2")" ]] ||
		unless_converted='s/(MinMemory[A-Za-z]+|mem)=[^ ,]*//g'
	same "$(sed -E "$unless_converted" <<<"$1")" "$(sed -E "$unless_converted" <<<"$2")"
}

@test "seeded jobs, from script, environment and command line, are the same job after translation" {
	local keys='Account|Nice|TimeLimit|Partition|ExcNodeList|Num[A-Za-z]+|CPUs/Task|ReqB:S:C:T|ReqTRES'
	keys+='|NtasksPerN:B:S:C|Min[A-Za-z]+|OverSubscribe|Comment'
	local seed=${RC_SEED:-1} compared=0 i part line lines
	for ((i = 0; i < ${RC_CASES:-40}; i++)); do
		line=() lines=()
		for ((part = 0; part <= i % 3; part++)); do
			draw_options && lines+=("#SBATCH ${words[*]}" '#SBATCH hetjob')
		done
		script "${lines[@]:0:${#lines[@]}-1}" true
		for ((part = 0; part <= i / 3 % 2; part++)); do
			draw_options && line+=("${words[@]}" :)
		done
		line[-1]=job.sh
		pick A=1 A=1 SBATCH_MEM_PER_CPU=7 SBATCH_MEM_PER_NODE=9 SBATCH_TIMELIMIT=3 SBATCH_HINT=nomultithread SBATCH_EXCLUSIVE=
		{ echo "$picked sbatch ${line[*]}" && cat job.sh; } >last-case

		direct=$(env "$picked" sbatch --parsable --hold "${line[@]}" 2>refusal) || direct=''
		if ! request=$(env "$picked" rc-parse --from=sbatch-args -- "${line[@]}" 2>/dev/null); then
			same "$direct" ''
		elif [[ -z $direct ]]; then
			grep -qE 'Batch job submission failed|SLURM_MEM_PER_NODE are mutually' refusal || fail "$(<refusal)"
		elif job=$(submit script "$request" 2>refusal); then
			same_job "$(recorded "$job" "$keys")" "$(recorded "$direct" "$keys")"
			compared=$((compared + 1))
		else
			holds "$(<refusal)" 'hint: sbatch would pass "multithread"'
		fi
	done
	((compared * 2 >= i)) || fail "only $compared of $i were compared"
}

@test "#PBS and #BSUB lines mean to rc-parse what they mean to sbatch" {
	local keys='JobName|TimeLimit|Partition|Num[A-Za-z]+|CPUs/Task|NtasksPerN:B:S:C|Min[A-Za-z]+|ReqNodeList|ReqTRES'
	for foreign in '#PBS -N x -q smt -l nodes=2:ppn=4,walltime=1:00:00,pmem=9gb,mem=2gb' \
		'#PBS -N y -l select=2:ncpus=8:mpiprocs=2 -l file=1gb' '#PBS -N z -q gpu -l nodes=g1:gpus=2' \
		'#BSUB -J b -n 2,4 -M 2048 -W 1:30 -m "n1 n2"'; do
		script '#SBATCH -J mine -t5' "$foreign" true
		same "$(recorded "$(rc-parse job.sh | rc-to-sbatch --script=job.sh --exec -- sbatch --parsable -H)" "$keys")" \
			"$(recorded "$(sbatch --parsable -H job.sh)" "$keys")"
	done
}

@test "public submit files are taken by sbatch, or refused by us with a reason" {
	[ -d "$CORPUS/field/submit" ] || skip 'no corpus'
	for file in "$CORPUS"/field/submit/*; do
		rc-parse "$file" >requests 2>/dev/null
		status=0
		rc-to-sbatch requests --keep-going --exec -- sbatch -H -p all --wrap=true >/dev/null 2>said || status=$?
		# sbatch has read it well if all that stops it is the size of this cluster.
		[ -s requests ]
		((status == 0)) || grep -qE 'refused: |Requested node configuration|Memory specification can not|Temporary disk|More processors' said ||
			fail "$file: $(<said)"
	done
}

@test "the wrapper submits a script from a file or from stdin, with its arguments" {
	script '#SBATCH -c2 -o out' 'echo "$SLURM_CPUS_PER_TASK $*"'
	survey >cluster.json
	export RC_CLUSTER=$PWD/cluster.json
	wrap sbatch
	sbatch --wait job.sh 'a b' -n9
	same "$(<out)" '2 a b -n9'
	sbatch --wait -c3 <job.sh
	same "$(<out)" '3 '
}

@test "the manual's examples that submit give what they show" {
	run_examples slurm
}
