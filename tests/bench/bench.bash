# shellcheck shell=bash
# What every benchmark starts with.

export LC_ALL=C
tests=$(cd "$(dirname "$0")/.." && pwd)
export RC_BUILD=${RC_BUILD:-$tests/../build}
PATH=$RC_BUILD:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# wall_time COMMAND... and cpu_time COMMAND...: in microseconds.  A refusal takes time too, but an
# error or a crash must not pass for speed.
wall_time() {
	local start=${EPOCHREALTIME/./}
	"$@" >/dev/null 2>&1 || (($? == 1)) || return
	echo $((${EPOCHREALTIME/./} - start))
}

cpu_time() {
	local TIMEFORMAT='%3U %3S'
	{ time "$@" >/dev/null 2>&1 || (($? == 1)); } 2>&1 | awk '{ printf "%d\n", ($1 + $2) * 1e6 }'
}

# compare LABEL ROUNDS A B [CLOCK]: the median time of command A over that of B, both array names.
# They take turns, so that other load on the machine falls on both.
compare() {
	local round side command middle=$((($2 + 1) / 2))
	for ((round = 0; round < $2; round++)); do
		for side in "$3" "$4"; do
			command="${side}[@]"
			"${5:-wall_time}" "${!command}" >>"$work/$side.times" ||
				{ echo "$1: failed: ${!command}" >&2; return 1; }
		done
	done
	for side in "$3" "$4"; do
		sort -n "$work/$side.times" | sed -n "${middle}p"
		rm "$work/$side.times"
	done | paste -s | awk -v label="$1" \
		'{ printf "%s: %.2f (%.1f ms / %.1f ms)\n", label, $1 / $2, $1 / 1000, $2 / 1000 }'
}

# has_lab RIVAL: fails, and says so, if the real tool cannot be run.
has_lab() {
	export LAB_ROOT=${LAB_ROOT:-/var/cache/rc-tools/trixie}
	((EUID == 0)) && [[ -d $LAB_ROOT/usr ]] && return
	echo "Not compared with $1: that needs root, and the lab that \"make check-live\" builds."
	return 1
}
