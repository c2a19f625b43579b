#!/usr/bin/env bats
# lab: slurm-lab clusters/small
# shellcheck disable=SC2016 # the scripts have variables
# Other schedulers' scripts, converted and run on Slurm.
load ../helper
load slurm

submit() {
	rc-parse job.sh | rc-to-sbatch --strict --script=job.sh >new.sh
	try 1 grep -E '^#(PBS|BSUB|\$|flux:)' new.sh
	job=$(sbatch --parsable new.sh)
}

# wrote FILE TEXT: once the file has its last line.
wrote() {
	eventually grep -qsx end "$1"
	same "$(<"$1")" "$2"$'\nend'
}

@test "OpenPBS: an array that starts at home" {
	printf '%s\n' '#PBS -S /bin/bash -J 2-4:2 -j oe -o out.^array_index^ -v SET=here' \
		'#PBS -l select=1:ncpus=2:mem=200mb,walltime=90' \
		'echo "$PWD $PBS_O_WORKDIR $PBS_ARRAY_INDEX $NCPUS $SET" >&2' 'echo end' >job.sh
	submit
	wrote out.2 "$HOME $PWD 2 2 here"
	wrote out.4 "$HOME $PWD 4 2 here"
}

@test "Torque: the file of nodes, and the job's memory" {
	script '#PBS -l nodes=2:ppn=2,mem=800mb -o out' 'echo $PBS_NP $(uniq -c <"$PBS_NODEFILE") $SLURM_MEM_PER_NODE' 'echo end'
	submit
	eventually grep -qsx end out
	[[ $(head -n 1 out) =~ ^4\ 2\ n[1-4]\ 2\ n[1-4]\ 400$ ]]
}

@test "LSF: the output is appended" {
	script '#BSUB -J "a[3]" -n 2 -R "span[hosts=1]" -o out.%I' 'echo "$PWD $LSB_JOBINDEX $LSB_DJOB_NUMPROC"' 'echo end'
	echo earlier >out.3
	submit
	wrote out.3 $'earlier\n'"$PWD 3 2"
}

@test "Grid Engine: without -cwd, the files too are at home" {
	export RC_PROFILE=$ROOT/tests/data/foreign/sge-profile.json HOME=$PWD/home
	mkdir home
	script '#$ -pe smp 3 -t 7 -N demo -j y -o $JOB_NAME.$TASK_ID' 'echo "$PWD $SGE_O_WORKDIR $SGE_TASK_ID $NSLOTS"' 'echo end'
	submit
	wrote home/demo.7 "$HOME $PWD 7 3"
}

@test "Flux: slots are tasks" {
	script '#flux: -n2 -c2 --output=out.{{id}}' 'echo $SLURM_NTASKS $SLURM_CPUS_PER_TASK' 'echo end'
	submit
	wrote "out.$job" '2 2'
}
