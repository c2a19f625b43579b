#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../helper

project() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" BUILD="$RC_BUILD" "$@"
}

# is_installed PREFIX: with only its bin in PATH, man and the shells' folders have every command.
is_installed() {
	local command page
	for command in $(cd "$ROOT/cmd" && echo rc-*); do
		try 0 "$1/bin/$command" --version
		ls "$1/share/bash-completion/completions/$command" "$1/share/zsh/site-functions/_$command" \
			"$1/share/fish/vendor_completions.d/$command.fish" "$1/share/man/man1/$command.1"
	done
	for page in $(cd "$ROOT/man" && echo *.[1-8]); do
		cmp "$ROOT/man/$page" "$1/share/man/man${page##*.}/$page"
		! man -w man >/dev/null 2>&1 ||
			same "$(PATH=$1/bin:$PATH env -u MANPATH man -w "${page##*.}" "${page%.*}")" "$1/share/man/man${page##*.}/$page"
	done
	PATH=$1/bin:${PATH#"$RC_BUILD":} try 0 "$1/share/doc/rc-tools/examples/demo"
	holds "$out" '--cpus-per-task=4 --mem-per-cpu=2862M'
	holds "$out" 'sbatch: the job was refused: components 0 and 1'
}

@test "install puts every file under DESTDIR, and uninstall takes them away" {
	project install DESTDIR="$PWD/a stage" PREFIX=/opt/rc
	is_installed "$PWD/a stage/opt/rc"
	units="a stage/opt/rc/lib/systemd/system"
	grep -x 'ExecStart="/opt/rc/bin/rc-snapshot" %i' "$SCRATCH/$units/rc-snapshot@.service"
	ls "$SCRATCH/$units/rc-snapshot@.timer"
	grep -F '"/opt/rc/libexec/rc-tools/cli_filter"' "$SCRATCH/a stage/opt/rc/libexec/rc-tools/hook.lua"
	project uninstall DESTDIR="$SCRATCH/a stage" PREFIX=/opt/rc
	same "$(find "$SCRATCH/a stage" -type f -o -name '*rc-*')" ''
}

# installs_from FOLDER: builds there, and what it installs works once the folder is gone.
installs_from() {
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CC -u LDFLAGS \
		make -s -j2 -C "$1" CFLAGS=-O0 PREFIX="$PWD/prefix" install
	rm -r "$1"
	is_installed "$PWD/prefix"
}

# bats test_tags=slow
@test "the release archive builds and installs" {
	project dist
	tar -xzf "$RC_BUILD"/rc-tools-*.tar.gz
	installs_from rc-tools-*
}

# bats test_tags=slow
@test "a git clone builds and installs" {
	[ -e "$ROOT/.git" ] && command -v git || skip 'needs a git checkout'
	git clone -q "$ROOT" clone
	installs_from clone
}

@test "deps installs only what is missing, with apt-get or dnf, or else names it" {
	mkdir bin
	for program in make jq cmp find env; do ln -s "$(command -v $program)" bin; done
	ln -s env bin/lua5.1
	printf '#!/bin/sh\necho 0\n' >bin/id
	printf '#!/bin/sh\necho "${0##*/} $*"\n' >manager
	chmod +x bin/id manager
	try 1 env PATH="$PWD/bin" CC=: "$ROOT/.ci/deps"
	holds "$err" 'equivalents: bats'
	cp manager bin/dnf
	gives 'dnf install -y bats' env PATH="$PWD/bin" CC=: "$ROOT/.ci/deps"
	cp manager bin/apt-get
	gives $'apt-get update\napt-get install -y --no-install-recommends bats' env PATH="$PWD/bin" CC=: "$ROOT/.ci/deps"
}
