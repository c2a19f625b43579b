# shellcheck shell=bash disable=SC2154 # ROOT is helper.bash's
# The examples of the README and the manual: "$ command", any "> " lines, then its output.

example_lines() {
	case $1 in
	*.md) sed -n '/^```console$/,/^```$/{ s/^```.*/$ /; p; }' "$1" ;;
	*) sed -n '/^\.Bd -literal/,/^\.Ed$/{ s/^\.[BE]d.*/$ /; s/\\&//g; s/\\e/\\/g; p; }' "$1" ;;
	esac
}

# Job numbers differ from run to run.
run_example() {
	same "$(bash -c "$1" 2>&1 </dev/null | sed -E 's/(batch job|cluster) [0-9]+/\1 1/')" \
		"$(printf %s "$2" | sed -E 's/(batch job|cluster) [0-9]+/\1 1/')" || fail "in: $1"
}

# run_examples SCHEDULER: those that call sbatch or condor_submit, or with "none" all others.
run_examples() {
	local page line command expected needs count=0
	cp "$ROOT"/man/examples/* .
	for page in "$ROOT/README.md" "$ROOT"/man/*.[1-8]; do
		command=''
		while IFS= read -r line; do
			if [[ $line == '> '* && -z $expected ]]; then
				command+=$'\n'${line#> }
			elif [[ $line != '$ '* ]]; then
				expected+=$line$'\n'
			else
				needs=none
				[[ ! $command =~ (^|[ \|/])(sbatch|scontrol)( |-wrapper|$) ]] || needs=slurm
				[[ ! $command =~ (^|[ \|/])condor_ ]] || needs=condor
				if [[ $command && $needs == "$1" ]]; then
					run_example "$command" "$expected" || return
					count=$((count + 1))
				fi
				command=${line#$ } expected=''
			fi
		done < <(example_lines "$page")
	done
	((count > 0)) || fail 'found no example'
}
