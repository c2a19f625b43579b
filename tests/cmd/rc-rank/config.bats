#!/usr/bin/env bats
# rc-rank reads configuration as condor_config_val does.
# shellcheck disable=SC2016,SC2154 # the dollars are HTCondor's; helper.bash sets out
load ../../helper

# value LINE...: what V comes to in a file of these lines.
value() {
	printf '%s\n' "$@" >site.conf
	rc-rank --param=V --config=site.conf
}

# replay FILE: each case gives what condor_config_val 25.7.2 printed, or fails as it did.
replay() {
	local config name expected got
	while IFS= read -rd '' config && IFS= read -rd '' name && IFS= read -rd '' expected; do
		printf %s "$config" >case.conf
		got=$(rc-rank --param="$name" --config=case.conf 2>/dev/null) || got="exit $?"
		same "$got" "$expected" || fail "$config"
	done <"$1"
}

@test "recorded configurations expand as in HTCondor" {
	jq -j '(.config, .name, .value // if .error | startswith("Not defined") then "exit 1" else "exit 2" end)
		| ., ([0] | implode)' "$ROOT/tests/data/macros.jsonl" >cases
	[[ -s cases ]]
	replay cases
}

@test "a later file builds on an earlier one, and on what that includes" {
	echo 'V = a' >inner.conf
	printf '%s\n' 'include : inner.conf' 'include ifexist : absent.conf' 'V = $(V) b' >first.conf
	echo 'V = $(V) c' >second.conf
	gives 'a b c' rc-rank --param=V --config=first.conf --config=second.conf
}

@test "a prefix gives that daemon's view" {
	gives 1 value 'A = 1' 'NEGOTIATOR.A = $(A) + 2' 'V = $(A)'
	gives '1 + 2' rc-rank --param=NEGOTIATOR.V --config=site.conf
}

@test "the environment is expanded in turn" {
	FOO='$(A)' gives 1 value 'A = 1' 'V = $ENV(FOO)'
}

@test "a no-break space is named by its own line of a continuation" {
	warns 'site.conf:3: warning: this line holds a no-break space' \
		value 'A = 1' "V = 1 \\" $'\xc2\xa0+ 2 \\' '+ 3'
}

@test "a comment that ends a continuation is named by its line" {
	warns 'site.conf:4: warning: this comment ends' value 'A = 1' "V = a \\" "# off \\" '# gone'
	same "$out" 'a e'
}

@test "what depends on chance is not guessed" {
	rejects 'only HTCondor itself' value 'V = $RANDOM_INTEGER(1,9)'
}

@test "circular macros end with a message" {
	rejects 'in a circle' value 'A = $(V)' 'V = $(A)'
	rejects 'in a circle' value 'V = $INT(V)'
	rejects 'in a circle' value 'V = $(UNSET:$(V))'
	FOO='$ENV(FOO)' rejects 'in a circle' value 'V = $ENV(FOO)'
	rejects 'included' value 'include : site.conf'
}

@test "macros that double at each step end with a message" {
	local i chain=() again=()
	for i in {1..60}; do
		chain+=("A$i = \$(A$((i - 1)))\$(A$((i - 1)))")
		again+=('V = $(V)$(V)')
	done
	rejects 'expands to more than' value 'A0 = text' "${chain[@]}" 'V = $(A60)'
	rejects 'expands to more than' value 'V = text' "${again[@]}"
	rejects 'too much work' value "${chain[@]}" 'V = $(A60)'
}

@test "a packaged layout is followed from its first file or its folder, and no file is read twice" {
	mkdir -p etc/config.d
	printf '%s\n' 'V = root' "LOCAL_CONFIG_FILE = $PWD/etc/local" "LOCAL_CONFIG_DIR = /absent,$PWD/etc/config.d" >etc/condor_config
	for file in local config.d/{10-b,9-a,9-a~}; do
		echo "V = \$(V) ${file#*/}" >"etc/$file"
	done
	gives 'root 10-b 9-a local' rc-rank --param=V --config=etc/condor_config
	gives 'root 10-b 9-a local' rc-rank --param=V --config=etc
	gives 'root 9-a local 10-b' rc-rank --param=V --config=etc --config=etc/config.d/10-b
	gives ' 10-b 9-a' rc-rank --param=V --config=etc/config.d
}

@test "a local file that cannot be read is named, and one that a dump names is left alone" {
	warns '"/absent" is left out' value 'V = 1' 'LOCAL_CONFIG_FILE = /absent'
	warns 'only HTCondor can tell' value 'V = 1' 'LOCAL_CONFIG_FILE = /bin/echo V = 2 |'
	warns 'only HTCondor can tell' value 'V = 1' 'LOCAL_CONFIG_FILE = /etc/$(FULL_HOSTNAME)' 'REQUIRE_LOCAL_CONFIG_FILE = false'
	gives 1 value '# Configuration from machine: a' 'V = 1' 'LOCAL_CONFIG_FILE = /absent' '# Contributing configuration file(s):'
}

@test "a template sets what matching reads, and one that is not known is named" {
	gives False value 'use policy : always_run_jobs' 'V = $(NEGOTIATOR_CONSIDER_PREEMPTION)'
	gives 'MASTER SCHEDD STARTD' value 'use ROLE:Submit, Execute' 'V = $(DAEMON_LIST)'
	warns 'only what bears on matching' value 'use feature : GPUs(-extra)' 'V = 1'
	warns 'the template policy:Ours is not known' value 'use policy : Ours' 'V = 1'
}
