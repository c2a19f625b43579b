#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the scripts have variables
# Scripts for PBS, LSF, Grid Engine and Flux.  tests/live/foreign.bats runs them on Slurm.
load ../../helper

parse() {
	script "$@"
	rc-parse job.sh
}

at_site() {
	echo "$1" >site.json
	RC_PROFILE=site.json parse "${@:2}"
}

# has FILTER JSON: of the last output.
has() {
	same "$(jq -c "$1" <<<"$out")" "$2"
}

moved() {
	script "$@"
	rc-parse job.sh | rc-to-sbatch --script=job.sh
}

@test "OpenPBS: each amount of a chunk counts for every chunk" {
	reads "{\"ram\":$((4 * GiB)),\"vcpus\":8,\"tasks\":2,\"time\":90}" parse '#PBS -l select=2:ncpus=8:mem=4gb,walltime=90'
	reads '{"vcpus":2,"tasks":8,"tasks_per_node":4,"nodes":2,"gpus_per_node":1}' parse '#PBS -lselect=2:ncpus=8:mpiprocs=4:ngpus=1'
	reads '{"vcpus":2,"tasks":4,"nodes":1,"min_cpus_per_node":10}' parse '#PBS -l select=ncpus=10:mpiprocs=4'
	reads "{\"ram_per_node\":$((3 * GiB)),\"vcpus\":2,\"tasks\":3,\"nodes\":1,\"exclusive\":true}" \
		parse '#PBS -l select=3:ncpus=2:mem=1g -l place=pack:excl'
	reads "{\"ram_per_node\":$((8 * GiB)),\"vcpus\":4,\"tasks\":1,\"nodes\":1}" parse '#PBS -l ncpus=4,mem=8gb'
	rejects 'together with select' parse '#PBS -l select=1:ncpus=1,nodes=1'
	rejects '"=" has no name before it' parse '#PBS -l nodes=2:fast:='
}

@test "unlike chunks become components, which share the time and the queue" {
	try 0 parse '#PBS -q a -l walltime=1:30,select=1:ncpus=2+0:ncpus=9+2:ncpus=4+ncpus=4'
	has '[.components[] | [.tasks, .vcpus, .time, .partitions[0]]]' '[[1,2,90,"a"],[3,4,90,"a"]]'
}

@test "Torque: mem is for the job, and pmem for each process" {
	reads "{\"ram_per_node\":$((4 * GiB)),\"vcpus\":1,\"tasks\":8,\"tasks_per_node\":4,\"nodes\":2,\"time\":86400}" \
		parse '#PBS -l nodes=2:ppn=4,mem=8gb,walltime=1:00:00:00'
	try 0 parse '#PBS -l nodes=1:ppn=3:gpus=2:ib:big,pmem=1gb -t 1,3-5%2'
	has '[.ram_per_node, .gpus_per_node, .features, .array]' "[$((3 * GiB)),2,\"ib&big\",\"1,3-5%2\"]"
	script '#PBS -l nodes=n1:ppn=3+1:ppn=1,mem=8gb'
	try 0 rc-parse --from=torque job.sh
	has '[.components[] | .ram_per_node / 1073741824, .nodelist]' '[6,"n1",2,null]'
	try 0 rc-parse --from=openpbs job.sh
	has '[.components[].ram_per_node / 1073741824]' '[4,4]'
	reads '{"vcpus":1,"tasks":6}' parse '#PBS -l procs=6'
	rejects octal parse '#PBS -l mem=010gb'
}

@test "of a resource given twice, OpenPBS takes the first and Torque the last" {
	reads '{"time":1,"array":"1-2"}' parse '#PBS -J 1-2 -l walltime=1' '#PBS -l walltime=2'
	reads '{"time":2,"array":"1-2"}' parse '#PBS -t 1-2 -l walltime=1' '#PBS -l walltime=2'
	warns 'walltime=1: dropped' parse '#PBS -l walltime=1' '#PBS -l walltime=2'
}

@test "PBS's header is read as it is typed, and ends at the first command" {
	reads '{"time":60,"name":"a b"}' parse "  #PBS -N 'a b' # it's" '##PBS -q no' ': x' "#PBS -l \\" $'walltime=60\r'
	warns 'job.sh:4: warning: #PBS: directives after the first command are ignored' parse '#PBS -N a' true '#PBS -q b'
	same "$out" '{"name":"a"}'
	rejects 'plain hyphen' parse '#PBS –l mem=1gb'
	rejects 'no-break space' parse $'#PBS\xC2\xA0-l mem=1gb'
	rejects 'job.sh:2: ncpus: "$N"' parse '#PBS -l ncpus=$N'
}

@test "what is dropped or assumed is named, and --strict refuses it" {
	for line in '#PBS -l select=1:ncpus=1:model=bro' '#PBS -l nodes=1 walltime=60' '#PBS -l select=4' '#BSUB -M 4000' \
		'#BSUB -R "select[fast]"' '#BSUB -n 2,4' '#$ -l infiniband' '#$ -pe smp 2' '#$ -soft -l h_vmem=1G' '#flux: --mem=1G'; do
		echo "$line"
		warns job.sh:2 parse "$line"
		try 1 rc-to-sbatch --strict <<<"$out"
	done
}

@test "LSF: slots, span, minutes and arrays" {
	reads '{"tasks":10,"tasks_per_node":4,"nodes":3,"gpus_per_node":2,"time":5400,"partitions":["a","b"],"account":"p","name":"x","array":"1-9:2,15%2"}' \
		parse '#BSUB -n10 -R span[ptile=4] -W 1:30 -q "a b" -P p' '#BSUB -J "x[1-9:2,15]%2" -gpu num=2:mode=shared'
	reads "{\"ram\":$((2 * GiB)),\"vcpus\":3,\"tasks\":4,\"nodes\":1,\"time\":5400}" \
		parse '#BSUB -n 4 -W 90 -R "select[mem>2GB] rusage[mem=2GB/task] span[hosts=1]" -R affinity[core(3)]'
	try 0 parse '#BSUB -n 5 -R "1*{rusage[mem=1GB]} + {span[ptile=2]}"'
	has '[.components[] | [.tasks, .nodes, .ram_per_node]]' "[[1,null,$GiB],[4,2,null]]"
}

@test "LSF's unit and scope come from the profile, and a doubtful unit is an error" {
	reads "{\"ram\":$((10 * GiB)),\"tasks\":2}" at_site '{"lsf":{"unit":"GB","scope":"task"}}' '#BSUB -n 2 -R rusage[mem=10]'
	rejects 'set lsf.unit' parse '#BSUB -R rusage[mem=10]'
	warns 'assumed to be for each host' parse '#BSUB -n 2 -R rusage[mem=4000]'
	has .ram_per_node $((4000 * MiB))
}

@test "Grid Engine: each header gets what the real qsub gave it" {
	export RC_PROFILE=$ROOT/tests/data/foreign/sge-profile.json
	while IFS=$'\t' read -r header slots bytes gpus seconds jobs hosts; do
		echo "$header"
		printf '#!/bin/sh\n%b\n' "$header" >job.sh
		if [[ $slots == refused ]]; then
			rejects job.sh:2 rc-parse job.sh
		else
			rc-parse --usage job.sh >>got
			echo "[$slots,$bytes,$gpus,$seconds,$jobs,$hosts]" >>expected
		fi
	done <"$ROOT/tests/data/foreign/sge.tsv"
	# The cell's hosts have 8 slots, and an array's tasks are spread over them.
	same "$(jq -c '(.array // "1" | split("%")[0] | [scan("[0-9]+") | tonumber] | [range(.[0]; (.[1] // .[0]) + 1; .[2] // 1)] | length) as $jobs |
		[.usage | .cpus[0], .ram[0], .gpus[0]] + [.time // 0, $jobs, .nodes // (.usage.cpus[0] / 8 | ceil)]' got)" "$(<expected)"
}

@test "Grid Engine's resources are the site's" {
	reads "{\"ram_per_node\":$GiB,\"vcpus\":4,\"nodes\":1,\"gpus_per_node\":1}" at_site \
		'{"sge":{"memory":"core","memory_scope":"job","gpu":"v100","gpu_scope":"job","environments":{"x":"$pe_slots"}}}' \
		'#$ -pe x 4 -l core=1G,v100'
	warns 'h_vmem=4G: assumed to be the memory' parse '#$ -l mem_free=2G,h_vmem=4G'
	has .ram_per_cpu $((4 * GiB))
	rejects 'not a multiple' at_site '{"sge":{"environments":{"x":2}}}' '#$ -pe x 3'
	rejects 'sge.environments.x: must be' at_site '{"sge":{"environments":{"x":"all"}}}' '#$ -pe x 3'
}

@test "Flux: cores and GPUs are for each slot, and nodes alone are whole" {
	reads '{"vcpus":2,"tasks":6,"tasks_per_node":3,"nodes":2,"gpus_per_task":1,"time":5400}' parse '#flux: -N2 -n5 -c 2 -g1 -t 90'
	reads '{"tasks":2,"tasks_per_node":1,"nodes":2,"time":90,"account":"b","exclusive":true}' \
		parse '# FLUX: --nodes=2 -S duration=90 --setattr=system.bank=b'
	rejects 'a prefix other than' parse '#flux: -n1' '##flux: -n2'
	rejects '"1h30m"' parse '#flux: -n1 -t 1h30m'
}

@test "a script for several schedulers must be told apart, unless one is Slurm" {
	rejects '--from=pbs or --from=sge' parse '#PBS -N a' '#$ -N b'
	reads '{"name":"b"}' rc-parse --from=sge job.sh
	rejects 'no directive' rc-parse --from=lsf job.sh
	warns "Grid Engine's #$ lines are ignored" parse '#SBATCH -J a' '#$ -N b' '#$ -cwd'
	same "$out ${err//[^$'\n']/}" '{"name":"a"} '
	warns --from=flux parse '# flux: -N2' '#SBATCH -J a'
	reads '{"name":"b"}' parse '#$ -N b' 'sbatch <<END' '#SBATCH -J a' END
	script '#PBS -l walltime=90'
	warns 'as sbatch reads them' rc-parse --from=sbatch job.sh
	has .time 5400
}

@test "the script for Slurm has the old files, and none of the old directives" {
	try 0 moved '#BSUB -J "a[1-2]" -o %J.%I.log -B' 'cat <<END' '#BSUB -n 1' END
	holds "$out" $'--output=%A.%a.log\n'
	holds "$out" --open-mode=append
	lacks "$out" '#BSUB -J'
	holds "$out" $'<<END\n#BSUB -n 1\nEND'
	try 0 moved '#PBS -o host:logs/ -V' true
	holds "$out" $'--output=logs/%x.o%j\n#SBATCH --error=%x.e%j\n'
	holds "$out" 'cd || exit'
	mkdir logs
	for header in '#PBS -o logs' '#$ -cwd -o logs'; do
		try 0 moved "$header" true
		holds "$out" $'logs/%x.o%j\n'
	done
	try 0 moved '#PBS -l wd' true
	lacks "$out" 'cd || exit'
	try 0 moved '#$ -S /bin/bash -cwd' true
	same "${out%%$'\n'*}" '#!/bin/bash'
	warns 'not carried over: "-W depend=afterok:1"' moved '#PBS -W depend=afterok:1' true
}

@test "a script for another interpreter is called through the one that -S names" {
	printf '%s\n' "#\$ -cwd -S $PWD/other" 'echo $NSLOTS' >old.job
	ln -s /bin/sh other
	rc-parse old.job | rc-to-sbatch --script=old.job >new.sh
	gives 6 env SLURM_SUBMIT_DIR="$PWD" SLURM_NTASKS=2 SLURM_CPUS_PER_TASK=3 sh new.sh
}

@test "HTCondor gets the variables that it can set" {
	script '#$ -cwd -l h_vmem=1G' 'echo $NSLOTS'
	chmod +x job.sh
	try 0 rc-to-classad --executable=job.sh <<<"$(rc-parse job.sh)"
	holds "$out" NSLOTS=1
	script '#PBS -l mem=1gb' 'cat $PBS_NODEFILE'
	warns 'nothing will set its PBS_NODEFILE' rc-to-classad --executable=job.sh <<<"$(rc-parse job.sh)"
}

@test "limits" {
	rejects '256 KiB' parse "$(lines 3000 "#PBS -N $(printf %0100d 1)")"
	rejects 'more than 4096' parse "$(lines 4097 '#$ -V')"
	rejects 'more than 512 parts' parse "#PBS -l select=$(seq -f ncpus=%g -s + 513)"
	rejects 'too large' parse '#PBS -l select=2000000000:ncpus=1:mem=1pb,place=pack'
	rejects 'not a time' parse '#BSUB -W 9223372036854775807:00'
}
