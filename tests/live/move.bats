#!/usr/bin/env bats
# lab: slurm-lab clusters/small
# lab: condor-lab pools/small alice
# Each job runs as it was written in one lab, and converted in the other.  Both must write the same.
load ../helper

on_slurm() {
	command -v slurmctld >/dev/null && scontrol ping >/dev/null 2>&1
}

clean_up() {
	if on_slurm; then scancel --user=root; else condor_rm -all >/dev/null 2>&1 || true; fi
}

is_done() {
	[[ $(cat run/* 2>/dev/null | grep -c '^end$') == "$1" ]]
}

# wrote JOB LINE...: once each job has ended, the files of run/ have these lines, with N for its number.
wrote() {
	eventually is_done "$(printf '%s\n' "${@:2}" | grep -c ':end$')"
	same "$(cd run && grep -H '' -- * | sed -E "s/job$1\b/jobN/g")" "$(printf '%s\n' "${@:2}")"
}

@test "a batch script with an array, output files and Slurm's variables" {
	mkdir run
	script '#SBATCH --array=2-6:4%1 -c 2 --mem=200M -J demo --chdir=run --export=ALL,SET=here' \
		'#SBATCH --output=%x-job%A-%2a.out --error=job%A-%a.err' \
		'echo "job$SLURM_ARRAY_JOB_ID $SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT $SLURM_CPUS_PER_TASK $SET $MINE <$1>"' \
		'echo "${PWD#"$SLURM_SUBMIT_DIR"}" >&2' 'echo end'
	chmod +x job.sh
	export MINE=mine
	if on_slurm; then
		job=$(sbatch --parsable ./job.sh "a 'b")
	else
		job=$(args ./job.sh "a 'b" | rc-to-classad --strict --executable=job.sh | condor_submit -terse | cut -d. -f1)
	fi
	wrote "$job" "demo-jobN-02.out:jobN 2/2 2 here mine <a 'b>" demo-jobN-02.out:end \
		"demo-jobN-06.out:jobN 6/2 2 here mine <a 'b>" demo-jobN-06.out:end jobN-2.err:/run jobN-6.err:/run
}

@test "a batch script that is not executable, needs its home and calculates with its number" {
	mkdir run
	script '#SBATCH --array=1 --mem=200M --export=NONE --output=run/out' 'echo "$1 $((SLURM_JOB_ID > 0)) ${HOME:+home}"' 'echo end'
	if on_slurm; then
		sbatch job.sh a
	else
		args job.sh a | rc-to-classad --strict --executable=job.sh | _CONDOR_SUBMIT_ALLOW_GETENV=false condor_submit
	fi
	wrote 0 'out:a 1 home' out:end
}

# submit_file LINE...: submits job.sh with these lines, and prints the job's number.
submit_file() {
	mkdir run
	script 'echo "<$1> <$2> $TASK $OMP_NUM_THREADS"' 'echo "${PWD##*/}" >&2' 'echo end'
	chmod +x job.sh
	printf '%s\n' 'executable = job.sh' 'initialdir = run' 'request_cpus = 2' 'request_memory = 200M' "$@" >job.sub
	if on_slurm; then
		rc-parse job.sub | rc-to-sbatch --strict --script=job.sh --exec -- sbatch --parsable
	else
		condor_submit -terse job.sub | cut -d. -f1
	fi
}

@test "a submit file with several jobs, arguments and an environment" {
	job=$(submit_file "arguments = \"job\$(Cluster) 'a b'\"" 'environment = "TASK=$(Process)"' \
		'output = job$(Cluster).$(Process).out' 'error = $(Process).err' 'queue 2')
	wrote "$job" 0.err:run 1.err:run 'jobN.0.out:<jobN> <a b> 0 2' jobN.0.out:end 'jobN.1.out:<jobN> <a b> 1 2' jobN.1.out:end
}

@test "a submit file whose jobs each have an item" {
	job=$(submit_file 'arguments = $(x) $(y)' 'environment = TASK=$(Row)' 'output = $(x).out' 'queue x,y from (' 'a 1' 'b 2' ')')
	wrote "$job" 'a.out:<a> <1> 0 2' a.out:end 'b.out:<b> <2> 1 2' b.out:end
}
