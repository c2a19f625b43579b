# shellcheck shell=bash
# The recorded clusters in data/hetjob: their dumps, and jobs with what Slurm 24.11 did with each.

SITES=$ROOT/tests/data/hetjob

# site NAME: writes its record to cluster.json.
site() {
	rc-parse "$SITES/$1"/*.txt >cluster.json
	[[ -s cluster.json ]]
}

# cases NAME [OPTION...]: a line for each case: id, outcome, verdict, "repaired" or "-", user
# and arguments.  What rc-parse rejects with a message, sbatch rejects too.
cases() {
	local id user outcome words request verdict repaired
	tail -n +2 "$SITES/$1/cases.tsv" | while IFS=$'\t' read -r id user _ outcome _ _ words; do
		verdict=impossible repaired=-
		if request=$(eval "args $words" 2>said); then
			verdict=$(or_no rc-check-hetjob --cluster=cluster.json --user="$user" --format=json "${@:2}" <<<"$request")
			holds "$verdict" '{"verdict":"'
			[[ $verdict != *'"repaired":'* ]] || repaired=repaired
			verdict=${verdict#'{"verdict":"'} verdict=${verdict%%'"'*}
		else
			same "$?" 2
			holds "$(<said)" 'rc-parse: '
		fi
		echo "$id $outcome $verdict $repaired $user $words"
	done
}
