#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# The tests themselves: that a failure cannot pass.
load ../helper

@test "a test fails wherever in it a command fails" {
	echo "load '$ROOT/tests/helper'" >probe.bats
	while read -r line; do
		printf '%s "%d" {\n%s\ntrue\n}\n' @test $((++count)) "$line"
	done >>probe.bats <<-'END'
		same "$(false)" ''
		same "$(false; echo a)" a
		false | cat
		cat <(false)
		for word in $(false); do true; done
		same_json text text
		same_json '' ''
		holds text ''
	END
	try 1 env -i PATH="${PATH/"$BATS_LIBEXEC":/}" bats --tap probe.bats
	same "$(grep -c '^not ok' <<<"$out")" "$count"
}

# In a test's last line these would work, but only until a line is added.
@test "no test has a line whose failure the shell would ignore" {
	local assertion='(same|same_json|holds|lacks|try|gives|reads|warns|refuses|rejects)\b'
	mapfile -t files < <(find "$ROOT/tests" -name '*.bats' -o -name '*.bash' ! -name helper.bash)
	((${#files[@]} > 0))
	# "! COMMAND", an assertion left of &&, and an assertion on $(COMMAND) left of ||.
	try 1 grep -nP -e '^\s*! (?!.*\|\|)' "${files[@]}"
	try 1 grep -nP -e "^\\s*$assertion(?:'[^']*'|\"(?:\\\$\\(.*\\)|\\\\.|[^\"])*+\"|[^'\"])* && " "${files[@]}"
	try 1 grep -nP -e "^\\s*$assertion.*\\\$\\((?![(<]).* \\|\\| (fail|return)" "${files[@]}"
}
