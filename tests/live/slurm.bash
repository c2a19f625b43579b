# shellcheck shell=bash
# Asking the lab's controller what it has recorded.

clean_up() {
	cat "$SCRATCH/last-case" 2>/dev/null # shown if the test has failed
	scancel --user=root
}

# recorded JOB KEYS: the KEY=VALUE words of each component, a line each.  KEYS is a pattern.
recorded() {
	scontrol -o show job "$1" | while read -r line; do
		tr ' ' '\n' <<<"$line" | grep -E "^($2)=" | sed -E '/=(\(null\))?$/d' | paste -sd ' '
	done
}

is_idle() {
	gives '' squeue -ah 2>/dev/null
}

in_state() {
	[[ $(squeue -h -t all -j "$1" -o %T | sort -u) == "$2" ]]
}

# survey: the record of the lab's cluster.
survey() {
	rc-snapshot slurm -
}
