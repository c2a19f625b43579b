# shellcheck shell=bash disable=SC2154 # ROOT is helper.bash's
# The examples of the README and the manual: "$ command", any "> " lines, then its output.

example_lines() {
	case $1 in
	*.md) sed -n '/^```console$/,/^```$/{ s/^```.*/$ /; p; }' "$1" ;;
	*) sed -n '/^\.Bd -literal/,/^\.Ed$/{ s/^\.[BE]d.*/$ /; s/\\&//g; s/\\e/\\/g; p; }' "$1" ;;
	esac
}

# An example may show a refusal or an error, but not fail in silence.  Job numbers vary, and
# HTCondor 25 adds a line of advice.
run_example() {
	local got numbers='s/(batch job|cluster) [0-9]+/\1 1/; /^To monitor your job/d'
	echo "$ $1"
	got=$(bash -o pipefail -c "$1" 2>&1 </dev/null) || [[ $got ]]
	same "$(sed -E "$numbers" <<<"$got")" "$(sed -E "$numbers" <<<"$2")"
}

# stand_in COMMAND SCRIPT
stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"stand-ins/$1"
	chmod +x "stand-ins/$1"
}

# The submit commands want a job as their last argument, and scontrol replays a recorded cluster.
mock_schedulers() {
	mkdir stand-ins
	stand_in sbatch 'for file; do :; done; case $file in --wrap=*) ;; *) grep -q "^#!" "$file" ;; esac &&
		echo Submitted batch job 1'
	stand_in condor_submit 'for file; do :; done; grep -q ^queue "$file" &&
		printf "%s\n" "Submitting job(s)." "1 job(s) submitted to cluster 1."'
	stand_in scontrol "cd '$ROOT/tests/data/hetjob/ticket'"'; case $3 in
		reservations) echo No reservations in the system ;; topology) ;; *) cat "$3.txt" ;; esac'
	stand_in squeue 'echo "JOBID|STATE|PARTITION|CPUS|HET_JOB_ID|ARRAY_TASK_ID"'
	PATH=$PWD/stand-ins:$PATH
}

# is_due SCHEDULER PAGE COMMAND.  The steps of a recipe in rc-tools(7) build on each other, so
# those that need no scheduler always run, and with "none" the others run against stand-ins.
is_due() {
	local needs=none
	[[ ! $3 =~ (^|[ \|/])(sbatch|scontrol|rc-snapshot\ slurm)( |$) ]] || needs=slurm
	[[ ! $3 =~ (^|[ \|/])condor_ ]] || needs=condor
	[[ $needs == "$1" || ($2 == */rc-tools.7 && ($needs == none || $1 == none)) ]]
}

# run_examples SCHEDULER: those that call sbatch or condor_submit, or with "none" all others.
run_examples() {
	local page line command expected count=0
	cp "$ROOT"/man/examples/* .
	[[ $1 != none ]] || mock_schedulers
	for page in "$ROOT/README.md" "$ROOT"/man/*.[1-8]; do
		command=''
		while IFS= read -r line; do
			if [[ $line == '> '* && -z $expected ]]; then
				command+=$'\n'${line#> }
			elif [[ $line != '$ '* ]]; then
				expected+=$line$'\n'
			else
				if [[ $command ]] && is_due "$1" "$page" "$command"; then
					run_example "$command" "$expected"
					count=$((count + 1))
				fi
				command=${line#$ } expected=''
			fi
		done < <(example_lines "$page")
	done
	((count > 0)) || fail 'found no example'
}
