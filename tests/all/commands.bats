#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# What holds for every command: options, manual, completions, streams.
load ../helper
load ../examples

commands() {
	(cd "$ROOT/cmd" && echo rc-*)
}

# The commands that read a stream of requests.
FILTERS='rc-parse rc-to-sbatch rc-to-classad'

bash_completion() {
	bash -c 'source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		"$(complete -p "$1" | sed "s/.*-F \([^ ]*\).*/\1/")" "$1" 2>/dev/null
		printf "%s\n" "${COMPREPLY[@]}"' - "$ROOT/completions/bash/$1" "$@"
}

@test "--help and --version need no input, and misuse points to --help" {
	for command in $(commands); do
		try 0 "$command" --help <&-
		holds "$out" "usage: $command "
		gives "$out" "$command" -h
		gives "$command (rc-tools) $(sed -n 's/^VERSION = //p' "$ROOT/Makefile")" "$command" --version <&-
		rejects 'option "--nonsense"' "$command" --nonsense
		holds "$err" "(see $command --help)"
		rejects 'takes no value' "$command" --help=1
	done
	rejects '"xml" is not one of' rc-to-sbatch --format=xml
	rejects '--from needs a value' rc-parse --from
	rejects '--policy needs a value' rc-policy --policy=
	rejects '--rule needs a value' rc-glue --site=A --rule=
	reads '{"vcpus":1}' rc-check-hetjob --cluster="$ROOT/man/examples/cluster.json" --user= --account= <<<'{"vcpus":1}'
}

@test "only one input can be on stdin" {
	cd "$ROOT/man/examples"
	rejects 'cannot both be on stdin' rc-check-hetjob --cluster=- <cluster.json
	rejects 'cannot both be on stdin' rc-policy --policy=- <policy.json
	rejects 'cannot both be on stdin' rc-rank --job=job.ad --config=- <negotiator.conf
	rejects 'cannot both be on stdin' rc-glue --query --request=- <eight.json
}

@test "the manual has the options and choices of --help" {
	for command in $(commands); do
		try 0 "$command" --help
		same "$(sed -nE '/^\.Ss/q; s/^\.It Fl -([a-z-]+).*/\1/p' "$ROOT/man/$command.1" | sort -u)" \
			"$(sed -nE 's/^  --([a-z-]+).*/\1/p' <<<"$out" | sort)"
		while read -r choice; do
			grep -qE "Cm ([a-z-]+ [|,] )*$choice( |$)" "$ROOT/man/$command.1" || fail "$command.1 lacks $choice"
		done < <(sed -nE 's/^  --[a-z-]+=([a-z0-9|-]+).*/\1/p' <<<"$out" | tr '|' '\n')
	done
}

@test "the completions are those that make completions writes" {
	mkdir bash zsh fish
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" -o all BUILD="$RC_BUILD" COMPLETIONS="$PWD" completions
	diff -r -x '*.awk' "$ROOT/completions" .
}

@test "bash completes options, choices, users and the command to run" {
	gives --format bash_completion rc-to-sbatch --fo
	gives $'per-cpu\nper-node' bash_completion rc-to-sbatch --memory = p
	gives $'sbatch\nsbatch-args' bash_completion rc-parse --from sb
	gives condor_submit bash_completion rc-to-classad --exec -- ''
	bash_completion rc-policy --user = roo | grep -x root
}

@test "zsh and fish accept their completions" {
	command -v zsh && command -v fish || skip 'needs zsh and fish'
	for command in $(commands); do
		zsh -n "$ROOT/completions/zsh/_$command"
		holds "$(HOME=$PWD fish -c "source $ROOT/completions/fish/$command.fish; complete -C '$command --vers'")" --version
	done
}

@test "rc-request(5) describes every field" {
	for field in $(grep -oP '^\t\[RC_\w+\] = \{ "\K[a-z_]+' "$ROOT/lib/record/request.c") extra components refused; do
		grep -qE "^\.It .*\b$field\b" "$ROOT/man/rc-request.5" || fail "$field is missing"
	done
}

@test "the examples of the README and the manual give what they show" {
	run_examples none
}

@test "a full disk is an error, even on endless input" {
	for command in $FILTERS; do
		try 2 sh -c "yes '{\"ram\":1048576}' 2>/dev/null | timeout 60 $command >/dev/full"
		holds "$err" 'cannot write the output'
		try 2 sh -c "$command --help >/dev/full"
	done
}

@test "a closed pipe ends a command quietly" {
	for command in $FILTERS; do
		try 0 env --default-signal=PIPE sh -c "yes '{\"ram\":1048576}' | timeout 60 $command | head -n 1"
		same "$(sed /warning:/d <<<"$err")" ''
		[[ $out ]]
	done
}

@test "output is flushed before waiting for more input" {
	mkfifo in out
	for command in $FILTERS; do
		"$command" <in >out 3>&- &
		exec 7>in 8<out
		printf '{"ram":"1M"}' >&7
		read -r -t 60 line <&8
		exec 7>&- 8<&-
		wait $!
		[ -n "$line" ]
	done
}

@test "a record may arrive a byte at a time" {
	printf '\357\273\277[{"name":"é\\"",\n"ram":12}]' >in.json
	gives '{"ram":12,"name":"é\""}' sh -c 'dd if=in.json bs=1 2>/dev/null | rc-parse'
}

@test "files are read in order, - is stdin, and a missing one is an error" {
	echo '{"vcpus":1}' >a.json
	gives $'{"vcpus":1}\n{"vcpus":2}' rc-parse a.json - <<<'{"vcpus":2}'
	rejects 'missing: No such file' rc-parse missing a.json
	rejects '.: Is a directory' rc-parse .
	try 2 rc-parse --keep-going missing a.json
	same "$out" '{"vcpus":1}'
}

@test "a long array needs no more memory than a short one" {
	[ -z "${RC_SANITIZED:-}" ] || skip 'the sanitizers reserve more'
	{ echo '[' && seq -f '{"ram":"%.0fM","name":"job"},' 199999 && echo '{"ram":"1M"}]'; } >long.json
	same "$(ulimit -v 20000 && rc-to-sbatch long.json | wc -l)" 200000
}

@test "running out of memory ends with a message" {
	[ -z "${RC_SANITIZED:-}" ] || skip 'the sanitizers reserve more'
	{ echo '{"a":[' && lines 899999 '[],' && echo '[]]}'; } >wide.json
	rejects 'out of memory' bash -c 'ulimit -v 20000 && rc-parse wide.json'
}

@test "lib neither prints nor exits" {
	nm -u "$RC_BUILD/librc.a" >needed
	grep -qw jv_free needed
	try 1 grep -wE '_?exit|abort|std(out|err)|f?printf|f?puts|perror' needed
}
