# shellcheck shell=bash
# What the programs of the differential test share.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=${RC_BUILD:-$here/../../build}:$PATH
export LC_ALL=C
shopt -s extglob inherit_errexit

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# usage: prints the comment that opens the program, and exits.
usage() {
	sed -n '1d; /^#/!q; s/^# \?//p' "$0" >&2
	exit 2
}

# split LINE: sets "words" to the arguments in LINE, which is quoted as for the shell.
split() {
	local -
	set -f
	eval "words=($1)"
}

# columns FILE NAME...: those columns of a table with a heading, with "-" for what is empty or absent.
columns() {
	awk -F '\t' -v names="${*:2}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name, " "); next }
		{
			for (i = 1; i <= count; i++) {
				value = name[i] in at ? $at[name[i]] : ""
				printf "%s%s", value == "" && name[i] != "args" ? "-" : value, i < count ? "\t" : "\n"
			}
		}' "$1"
}

# The Debian root with the Slurm that recorded DIR, unless LAB_ROOT names one.
root_for() {
	local suite=trixie
	! grep -qsE '^(SLURM_VERSION *=|# Drawn .* for Slurm) 2[5-9]' "$1"/{config.txt,slurm.conf} || suite=testing
	echo "${LAB_ROOT:-/var/cache/rc-tools/$suite}"
}
