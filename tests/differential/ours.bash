# shellcheck shell=bash disable=SC2154 # "here" is from common.bash
# Asking the checker about recorded jobs.

# survey DIR: prints the record of DIR's cluster.  A dump that rc-parse refuses is left out, and named.
survey() {
	local file files=() errors
	for file in "$1"/*.txt; do
		[[ ! -s $file ]] || files+=("$file")
	done
	((${#files[@]})) || die "$1 has no dumps"
	until { errors=$(rc-parse --from=scontrol "${files[@]}" 2>&1 >&4); } 4>&1; do
		for file in "${!files[@]}" ''; do
			[[ -n $file ]] || die "$errors"
			[[ ${errors##*$'\n'} != *"${files[file]}"* ]] || break
		done
		echo "${0##*/}: judging without ${files[file]##*/}, which rc-parse refuses" >&2
		unset 'files[file]'
	done
}

# refusal TEXT: a record that the checker passes on as it is.
refusal() {
	local text=${1//\\/\\\\}
	text=${text//\"/\\\"}
	echo "{\"refused\":\"${text//[[:cntrl:]]/ }\"}"
}

# requests USER: reads rows of id, user and arguments.  Prints a mark with the id, and the request, for
# each of USER's.  The marks keep the answers apart even where the checker gives none.
requests() {
	local id user line words
	while IFS=$'\t' read -r id user line; do
		[[ $user == "$1" ]] || continue
		refusal "case $id"
		split "$line"
		rc-parse --from=sbatch-args -- "${words[@]}" 2>/dev/null ||
			refusal "$(rc-parse --from=sbatch-args -- "${words[@]}" 2>&1 | tail -n 1)"
	done
}

# judge DIR CLUSTER CASES: prints each case as JSON, with the checker's answer and how the two compare.
judge() {
	local folder=$1 cluster=$2 cases=$3 rows user
	rows=$(columns "$cases" id user args)
	cut -f 2 <<<"$rows" | sort -u | while read -r user; do
		requests "$user" <<<"$rows" |
			rc-check-hetjob --cluster="$cluster" --user="$user" --format=json --keep-going 2>/dev/null || true
	done | jq -cn --rawfile table "$cases" --arg folder "$folder" -L "$here" \
		--arg tracked "$(grep -s '^AccountingStorageTRES' "$folder/config.txt")" \
		'include "compare"; compare([inputs]; $table; $tracked) | .folder = $folder'
}

# show FILTER: runs a filter of compare.jq over the compared cases on standard input.
show() {
	jq -rn -L "$here" "include \"compare\"; $1"
}
