#!/usr/bin/env bats
# The parts of the differential test that start a lab.  Needs root, and the tree of make-root.
# shellcheck disable=SC2154 # try sets out and err
load ../helper
load stand-in

SITES=$ROOT/tests/data/hetjob

# The sites' own records were made at the clock's true speed, with jobs that kept running.
@test "recording again gives the same outcomes and nodes, with accounting and with burst buffers" {
	for site in limits licbb; do
		mkdir "$site"
		find "$SITES/$site" -maxdepth 1 \( -name '*.conf' -o -name '*.lua' -o -name setup.sh \) -exec cp -t "$site" {} +
		awk 'NR % 5 == 1' "$SITES/$site/cases.tsv" >"$site/jobs.tsv"
		"$TOOLS/record" "$site"
		same "$(awk -F '\t' '{ print $1, $3, $3 == "started" ? $5 : "" }' "$site/cases.tsv")" \
			"$(awk -F '\t' '{ print $1, $4, $4 == "started" ? $6 : "" }' "$site/jobs.tsv")"
	done
}

@test "a disagreement shrinks to the options that cause it" {
	stand_in '{verdict: "starts"}'
	try 0 "$TOOLS/shrink" "$SITES/ticket" 'bob -c2 : -N10 -t 5 : -N1 --mem=1'
	holds "$out" $'bob: -N10 : --mem=1\n  slurm: stuck'
}

@test "suggestions are submitted, and those that do not start are listed" {
	cp -r "$SITES/ticket" site
	printf 'id\tuser\toutcome\targs\nfew\tbob\trejected\t-N11\nmany\tbob\trejected\t-N12\n' >site/cases.tsv
	stand_in '{verdict: "impossible", suggestion: {nodes: (.nodes - 1)}}'
	try 0 "$TOOLS/suggestions" site
	same "$(cut -f 1,2 <<<"$out")" $'many\trejected\n1 of 2 suggestions start (50.0%)'
}

# Both seeds draw accounting, and the first a topology and reservations too.
@test "on drawn clusters the checker is right about nearly every job, and refuses none that runs" {
	try 0 "$TOOLS/run" --keep=kept --labs=2 6 2 30
	grep -l accounting_storage/slurmdbd kept/6/slurm.conf
	"$TOOLS/score" --json kept/* >cases
	same "$(jq -s length cases)" 60
	same "$(jq -r 'select(.kind == "false-refusal") | .args' cases)" ''
	jq -es 'map(select(.right.verdict)) | length >= 57' cases
	grep -E '^verdicts right +(5[7-9]|60)/60 ' <<<"$out"
}
