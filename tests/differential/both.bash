# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with common.bash and the programs
# Putting one job to both Slurm and the checker, inside a lab.

prepare_both() {
	mkdir "$scratch/dumps"
	dump "$scratch/dumps"
	survey "$scratch/dumps" >"$scratch/cluster.json"
	watch_controller
}

# owner TEXT: sets "user" and "line" from arguments that may begin with a user's name.
owner() {
	user=alice line=$1
	[[ $1 != [a-z]* ]] || read -r user line <<<"$1"
}

# both USER LINE: prints the compared case.
both() {
	{ echo "$heading" && observe 1 "$1" "$2"; } >"$scratch/case.tsv"
	judge "$scratch/dumps" "$scratch/cluster.json" "$scratch/case.tsv"
}
