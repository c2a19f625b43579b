# shellcheck shell=bash
# What every test starts with.  Plain enough for the bats of any supported distribution.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
RC_BUILD=${RC_BUILD:-$ROOT/build}
# shellcheck disable=SC2034 # for the tests
CORPUS=${RC_CORPUS:-$ROOT/../shared/corpus} MiB=$((1 << 20)) GiB=$((1 << 30))

setup() {
	PATH=$RC_BUILD:$PATH
	unset "${!SBATCH_@}" SLURM_HINT SLURM_CLUSTERS RC_POLICY
	SCRATCH=$(mktemp -d)
	cd "$SCRATCH" || return
}

teardown() {
	cd / && rm -rf "$SCRATCH"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

same() {
	[[ $1 == "$2" ]] || fail "     got: $1" "expected: $2"
}

holds() {
	[[ $1 == *"$2"* ]] || fail "     got: $1" " without: $2"
}

# try STATUS COMMAND...: runs the command, leaving what it wrote in $out and $err.
try() {
	local expected=$1 status=0
	shift
	"$@" >"$SCRATCH/.out" 2>"$SCRATCH/.err" || status=$?
	out=$(tr '\0' '|' <"$SCRATCH/.out") err=$(<"$SCRATCH/.err")
	((status == expected)) || fail "$*: exit $status, not $expected" "$out" "$err"
}

# gives OUTPUT COMMAND...: succeeds with just that output, and no message.
gives() {
	try 0 "${@:2}" && same "$out" "$1" && same "$err" ''
}

# warns MESSAGE COMMAND...: succeeds with a warning; the output is left in $out.
warns() {
	try 0 "${@:2}" && holds "$err" 'warning: ' && holds "$err" "$1"
}

# refuses MESSAGE COMMAND... and rejects MESSAGE COMMAND...: exit 1 and 2, with no output.
refuses() {
	try 1 "${@:2}" && same "$out" '' && holds "$err" "$1"
}

rejects() {
	try 2 "${@:2}" && same "$out" '' && holds "$err" "$1"
}

same_json() {
	same "$(jq -cS . <<<"$1")" "$(jq -cS . <<<"$2")"
}

# reads JSON COMMAND...: as gives, in any order of keys.
reads() {
	try 0 "${@:2}" && same_json "$out" "$1" && same "$err" ''
}

args() {
	rc-parse --from=sbatch-args -- "$@"
}

# script LINE...: writes job.sh, with the lines from line 2 on.
script() {
	printf '%s\n' '#!/bin/sh' "$@" >job.sh
}

# draw N: sets $drawn to a number below N (at most 2^31), the same for a $seed on every machine.
draw() {
	seed=$(((seed * 1103515245 + 12345) % (1 << 31)))
	local high=$((seed >> 15))
	seed=$(((seed * 1103515245 + 12345) % (1 << 31)))
	drawn=$(((high << 15 | seed >> 16) % $1))
}

# pick WORD...: sets $picked to one of them.
pick() {
	draw $#
	shift "$drawn"
	# shellcheck disable=SC2034 # for the tests
	picked=$1
}

# quickly FUNCTION ARG...: runs it in a fresh shell, as bats traces every line of a long loop.
quickly() {
	MiB=$MiB bash -ec "$(declare -f draw pick fail same holds args script "$1"); \"\$@\"" - "$@"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.2
	done
}

# wrap COMMAND [CHECKS]: puts the example wrapper first in PATH, with a pipeline as its checks.
wrap() {
	mkdir -p wrappers
	CHECKS=${2:-} awk '/^checks\(\)/ && ENVIRON["CHECKS"] { print "checks() {", ENVIRON["CHECKS"], "\n}"; print "unused() {"; next } 1' \
		"$ROOT/man/examples/$1-wrapper" >"wrappers/$1"
	chmod +x "wrappers/$1"
	PATH=$PWD/wrappers:$PATH
	hash -r
	export RC_CLUSTER=${RC_CLUSTER:-$ROOT/man/examples/cluster.json}
}
