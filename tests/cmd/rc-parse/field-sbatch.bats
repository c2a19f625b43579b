#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Public scripts against what sbatch said it read in them.  They are other people's, so they are
# not in the tree: RC_CORPUS names the folder that holds field/.
load ../../helper

# cases FILTER: writes the chosen cases to the file "cases", and their paths to "files".
cases() {
	[ -f "$CORPUS/field/expected.jsonl" ] || skip 'no corpus'
	jq -c "select((.file | startswith(\"sbatch/\")) and ($1))" "$CORPUS/field/expected.jsonl" >cases
	jq -r --arg folder "$CORPUS/field/" '$folder + .file' cases >files
	[ -s files ]
}

@test "each accepted script gives the values that sbatch read" {
	cases .ok
	xargs -d '\n' -n 1 rc-parse <files >requests
	same "$(wc -l <requests)" "$(wc -l <files)"
	gives "$(wc -l <files)" jq -cn --slurpfile cases cases -f "$BATS_TEST_DIRNAME/field-sbatch.jq" requests
}

@test "a script that sbatch refused gets a message with the cause, but for an unknown option" {
	cases '.ok | not'
	while read -r case && read -r file <&5; do
		case $case in
		*'unrecognized option'*) try 0 rc-parse "$file"; holds "$out" '"extra":' ;;
		*'Invalid --'*) rejects "$(grep -oP 'Invalid \K--[a-z-]+' <<<"$case"): " rc-parse "$file" ;;
		*'must start with #!'*) holds "$(rc-parse "$file" 2>&1 || (($? == 2)))" 'first line is not #!' ;;
		*) fail "no rule for $case" ;;
		esac
	done <cases 5<files
}
