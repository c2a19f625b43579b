#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
load helper

project() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" BUILD="$RC_BUILD" "$@"
}

@test "install puts every command, page and completion under DESTDIR, and uninstall takes it away" {
	project install DESTDIR="$PWD/a stage" PREFIX=/opt/rc
	cd 'a stage/opt/rc'
	for command in $(cd "$ROOT/cmd" && echo *); do
		try 0 "bin/$command" --version
		ls "share/man/man1/$command.1" "share/bash-completion/completions/$command" \
			"share/zsh/site-functions/_$command" "share/fish/vendor_completions.d/$command.fish"
	done
	ls share/man/man5/rc-request.5 share/man/man7/rc-tools.7
	PATH=$PWD/bin:$PATH try 0 share/doc/rc-tools/examples/demo
	project uninstall DESTDIR="$SCRATCH/a stage" PREFIX=/opt/rc
	same "$(find "$SCRATCH/a stage" -type f)" ''
}

@test "the release archive builds without git, and runs the demo" {
	[ -z "${RC_SANITIZED:-}" ] || skip 'builds a copy of its own'
	project dist
	tar -xzf "$RC_BUILD"/rc-tools-*.tar.gz
	try 0 env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -j2 -C rc-tools-* CFLAGS=-O0 demo
	holds "$out" '--cpus-per-task=4 --mem-per-cpu=2862M'
}

@test "deps installs only what is missing, with apt-get or dnf, or else names it" {
	mkdir bin
	for program in make jq cmp find env; do ln -s "$(command -v $program)" bin; done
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
