# shellcheck shell=bash
# What every test starts with.  Plain enough for the bats of any supported distribution.
#
# A command that fails anywhere fails the test: in a pipeline, in $(...) and in <(...) too.  Only
# where the shell tests a status, as left of && and ||, is it ignored, and then also in all that the
# command calls.  So to say which case of a loop failed, echo it first: bats shows that on failure.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
RC_BUILD=${RC_BUILD:-$ROOT/build}
# shellcheck disable=SC2034 # for the tests
CORPUS=${RC_CORPUS:-$ROOT/../shared/corpus} MiB=$((1 << 20)) GiB=$((1 << 30))

setup() {
	PATH=$RC_BUILD:$PATH
	unset "${!SBATCH_@}" SLURM_HINT SLURM_CLUSTERS SLURM_HOSTFILE RC_POLICY RC_CLUSTER RC_POOL
	export RC_PROFILE=/dev/null
	SCRATCH=$(mktemp -d)
	cd "$SCRATCH" || return
	# Without -T, bats traces only the test's own lines.  Tracing costs more than most commands.
	set +T -o pipefail
	trap 'trap - DEBUG; bats_error_trap; note_failure' ERR
}

# A subshell's status is often thrown away, so its failure is written down for teardown.
note_failure() {
	((BASH_SUBSHELL == 0)) || echo "line ${BASH_LINENO[0]}, in a subshell of ${FUNCNAME[1]}: $BASH_COMMAND" >>"$SCRATCH/.failures"
}

# A file that has more to undo defines its own.  If it fails, so does the test.
clean_up() {
	:
}

teardown() {
	local status=0
	clean_up || status=1
	[[ ! -e $SCRATCH/.failures ]] || fail "$(<"$SCRATCH/.failures")" || status=1
	cd / && rm -rf "$SCRATCH" && return "$status"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

same() {
	[[ $1 == "$2" ]] || fail "     got: $1" "expected: $2"
}

holds() {
	[[ $2 && $1 == *"$2"* ]] || fail "     got: $1" " without: $2"
}

# lacks TEXT PART: an empty text proves nothing, and fails.
lacks() {
	[[ $1 && $1 != *"$2"* ]] || fail "     got: $1" "unwanted: $2"
}

# or_no COMMAND...: exit 1 is an answer too, as from grep or for a refusal.
or_no() {
	"$@" || (($? == 1))
}

# try STATUS COMMAND...: runs the command, leaving what it wrote in $out and $err.  NUL reads as |.
try() {
	local expected=$1 status=0
	shift
	"$@" >"$SCRATCH/.out" 2>"$SCRATCH/.err" || status=$?
	if read -rd '' out <"$SCRATCH/.out"; then out=$(tr '\0' '|' <"$SCRATCH/.out"); else out=$(<"$SCRATCH/.out"); fi
	err=$(<"$SCRATCH/.err")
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

# same_json GOT EXPECTED: both are JSON, not empty, and equal in any order of keys.
same_json() {
	jq -es --slurpfile expected /dev/fd/9 'length > 0 and . == $expected' <<<"$1" 9<<<"$2" >/dev/null ||
		fail "     got: $1" "expected: $2"
}

# reads JSON COMMAND...: as gives, in any order of keys.  jq is slow to start, and often not needed.
reads() {
	try 0 "${@:2}" && same "$err" '' && { [[ $out == '{'* && $out == "$1" ]] || same_json "$out" "$1"; }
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

# lines COUNT TEXT: so many lines of the text.  yes ends by a closed pipe.
lines() {
	{ yes "$2" 2>/dev/null || true; } | head -n "$1"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.2
	done
}

# wrap COMMAND [CHECK [SETTINGS]]: puts its wrapper first in PATH, with a script as the site's check
# and members for "wrappers" in the profile in place of a long timeout.  It logs to the file "log".
wrap() {
	mkdir -p wrappers
	ln -sf "$RC_BUILD/wrappers/$1" wrappers
	install /dev/stdin check <<<$'#!/bin/sh\n'"${2:-}"
	install -m 666 /dev/null log
	echo "{\"wrappers\": {\"log\": \"log\"${2:+, \"check\": \"check\"}, ${3:-\"timeout\": 100}}}" >site-profile.json
	export RC_PROFILE=$PWD/site-profile.json PATH=$PWD/wrappers:$PATH
	hash -r
}
