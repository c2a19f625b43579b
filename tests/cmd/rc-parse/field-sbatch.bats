#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Public scripts against what sbatch said it read in them.  They are other people's, so they are
# not in the tree: RC_CORPUS names the folder that holds field/.
load ../../helper

cases() {
	[ -f "$CORPUS/field/expected.jsonl" ] || skip 'no corpus'
	jq -c "select((.file | startswith(\"sbatch/\")) and ($1))" "$CORPUS/field/expected.jsonl" >cases
	[ -s cases ]
}

@test "each accepted script gives the values that sbatch read" {
	cases .ok
	while read -r case; do
		try 0 rc-parse "$CORPUS/field/$(jq -r .file <<<"$case")"
		same "$(jq -c --argjson sbatch "$case" -f "$ROOT/tests/cmd/rc-parse/field-sbatch.jq" <<<"$out")" ''
	done <cases
}

@test "a script that sbatch refused gets a message with the cause, but for an unknown option" {
	cases '.ok | not'
	while read -r case; do
		file=$CORPUS/field/$(jq -r .file <<<"$case")
		case $case in
		*'unrecognized option'*) try 0 rc-parse "$file" ;;
		*'Invalid --'*) rejects "$(grep -oP 'Invalid \K--[a-z-]+' <<<"$case"): " rc-parse "$file" ;;
		*'must start with #!'*) holds "$(rc-parse "$file" 2>&1)" 'first line is not #!' ;;
		*) fail "no rule for $case" ;;
		esac
	done <cases
}
