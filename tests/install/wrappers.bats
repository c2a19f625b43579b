#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154 # each test exports its own; helper.bash sets out and err
# The example wrappers, around commands that show what they were given.
load ../helper

REFUSE="echo '{\"refused\":\"no\"}' | rc-parse"

# around COMMAND [CHECKS]
around() {
	mkdir -p real tmp
	printf '#!/bin/sh\nprintf "<%%s>" "$@"\ncat\nexit ${STATUS:-0}\n' >"real/$1"
	chmod +x "real/$1"
	PATH=$PWD/real:$PATH
	export TMPDIR=$PWD/tmp
	wrap "$@"
}

@test "arguments, stdin and the exit status pass through intact" {
	around sbatch
	script '#SBATCH -c2'
	gives '<-J><a b><--site=*><job.sh><><-n9>text' sbatch -J 'a b' '--site=*' job.sh '' -n9 <<<text
	STATUS=7 try 7 sbatch --wrap=true </dev/null
	around condor_submit
	echo queue >job.sub
	gives '<-a><x = "a b"><job.sub>text' condor_submit -a 'x = "a b"' job.sub <<<text
	STATUS=7 try 7 condor_submit job.sub </dev/null
}

@test "a script on stdin is checked, submitted, and not left behind" {
	around sbatch 'tee checked'
	script '#SBATCH -c2'
	gives "<-n3>$(<job.sh)" sbatch -n3 <job.sh
	same "$(<checked)" '{"vcpus":2,"tasks":3}'
	gives "</dev/stdin><x>$(<job.sh)" sbatch /dev/stdin x < <(cat job.sh)
	same "$(<checked)" '{"vcpus":2,"arguments":["x"]}'
	around condor_submit 'tee checked'
	gives $'<-terse>request_cpus = 2\nqueue' condor_submit -terse <<<$'request_cpus = 2\nqueue'
	same "$(<checked)" '{"vcpus":2}'
	same "$(ls tmp)" ''
}

@test "the environment passes through intact, exported functions included" {
	environment=('BASH_FUNC_module%%=() { :; }' 'BASH_FUNC_submit%%=() { :; }' a.b=1)
	for command in sbatch condor_submit; do
		around "$command"
		printf '#!/bin/bash -p\nenv | grep -vE "^(_|SHLVL)=" | sort\n' >"real/$command"
		while read -r name; do
			environment+=("$name=mine")
		done < <(grep -oP '\b(?!rc_)[a-z_]+(?==| in )' "wrappers/$command")
		gives "$(env "${environment[@]}" "real/$command")" \
			env "${environment[@]}" "$command" <<<$'#!/bin/sh\nqueue'
	done
}

@test "the shell's own variables pass through too" {
	environment=(SHELLOPTS=errexit:pipefail BASHOPTS=nullglob PS1=one PS4=four IFS=+)
	for command in sbatch condor_submit; do
		around "$command"
		printf '#!/bin/sh\ngrep -zE "^([A-Z]*OPTS|PS.|IFS)=" /proc/$$/environ | sort -z\n' >"real/$command"
		gives 'BASHOPTS=nullglob|IFS=+|PS1=one|PS4=four|SHELLOPTS=errexit:pipefail|' \
			env -i PATH="$PATH" RC_CLUSTER="$RC_CLUSTER" "${environment[@]}" "$command" <<<$'#!/bin/sh\nqueue'
	done
}

@test "asking for help does not wait for stdin" {
	mkfifo never
	for command in sbatch condor_submit; do
		around "$command"
		printf '#!/bin/sh\necho usage\n' >"real/$command"
		gives usage timeout 60 "$command" -h <>never
	done
}

@test "exit 1 from the checks refuses the job" {
	around sbatch "$REFUSE"
	refuses 'was refused: no' sbatch <<<'#!/bin/sh'
	around condor_submit "$REFUSE"
	refuses 'was refused: no' condor_submit <<<queue
	same "$(ls tmp)" ''
}

@test "each reason is given once, in the command's name" {
	echo '{"classes":[{"name":"all","max":{"vcpus":4}}]}' >policy.json
	export RC_POLICY=policy.json
	around sbatch
	try 1 sbatch -p 'a"b' --wrap=true
	same "$err" 'sbatch: the job was refused: the job names partition a"b, which the cluster lacks; try --partition=p1'
	warns 'doubt' sbatch --exclusive --wrap=true </dev/null
	same "${err%%doubt*}" 'sbatch: warning: '
	around condor_submit
	try 1 condor_submit <<<'queue request_cpus in (5, 1, 6)'
	same "$err" "$(printf 'condor_submit: the job was refused: no class takes the job: all: vcpus %d is over the limit of 4\n' 5 6)"
}

@test "a check may refuse by its exit status alone" {
	for command in sbatch condor_submit; do
		around "$command" 'cat >checked; echo closed today >&2; return 1'
		try 1 "$command" <<<$'#!/bin/sh\nqueue'
		same "$err" $'closed today\n'"$command: the job was refused"
		same "$(<checked)" '{}'
	done
}

@test "a user's own wrapper may call the site's, and PATH may name both twice" {
	mkdir own
	for command in sbatch condor_submit; do
		around "$command"
		printf '#!/bin/sh\n[ "$1" != -h ] || exit 9\nexec %s -h\n' "$PWD/wrappers/$command" >"own/$command"
		chmod +x "own/$command"
		PATH=$PWD/own:$PWD/wrappers:$PWD/own:$PATH gives '<-h>' "$command" </dev/null
	done
}

@test "a wrapper that comes after the real command in PATH still finds it" {
	for command in sbatch condor_submit; do
		around "$command"
		mkdir -p tools
		ln -sf "$(command -v cmp)" "$(command -v sed)" "$(command -v cat)" tools
		gives '<-h>' env PATH="$PWD/real:$PWD/wrappers:$PWD/tools:$RC_BUILD" "wrappers/$command" -h </dev/null
	done
}

@test "with nowhere to keep stdin, the job is submitted with a warning" {
	for command in sbatch condor_submit; do
		around "$command"
		TMPDIR=missing warns 'could not be checked' "$command" <<<text
		same "$out" '<>text'
	done
}

@test "exit 2 from rc-parse or the checks submits it with a warning" {
	around sbatch
	warns 'could not be checked' sbatch <<<$'#!/bin/sh\n#SBATCH --mem=1.5G'
	same "$out" $'<>#!/bin/sh\n#SBATCH --mem=1.5G'
	warns 'could not be checked' sbatch --mem=1.5G <<<text
	same "$out" '<--mem=1.5G>text'
	around condor_submit 'rc-parse missing'
	warns 'could not be checked' condor_submit <<<queue
	same "$out" '<>queue'
}

@test "a held job gets one more argument" {
	around sbatch 'jq -c ".hold = true" | rc-parse'
	gives '<--hold><-n1><--wrap=true>' sbatch -n1 --wrap=true </dev/null
	gives '<--hold><-n1><:><-n2><--wrap=true>' sbatch -n1 : -n2 --wrap=true </dev/null
	around condor_submit 'jq -c ".hold = true" | rc-parse'
	warns 'so it is held' condor_submit <<<queue
	same "$out" '<-append><hold = true>queue'
}

@test "a repaired job keeps its script and that script's arguments" {
	around sbatch 'jq -c ".vcpus = 1" | rc-parse'
	script '#SBATCH -c2' true
	gives $'</dev/stdin><a b>#!/bin/sh\n#SBATCH --ntasks=3\n#SBATCH --cpus-per-task=1\ntrue' sbatch -n 3 job.sh 'a b'
	gives '<--cpus-per-task=1><--wrap=a b>' sbatch --wrap 'a b'
}

@test "--locate counts the command's own words and names the file" {
	script true
	gives 3:job.sh rc-parse --from=sbatch-args --locate -- -n 2 job.sh x
	gives 1:- rc-parse --from=sbatch-args --locate -- -n2
	gives 1: rc-parse --from=sbatch-args --locate -- --wrap=true
	gives 5:job.sub rc-parse --from=submit-args --locate -- -name s job.sub -maxjobs 3
	gives 3: rc-parse --from=submit-args --locate -- executable=x -queue 2
	rejects 'needs --from' rc-parse --locate job.sh
}

@test "both wrappers apply the policy, whether or not the cluster's record can be read" {
	export RC_POLICY=$ROOT/man/examples/policy.json RC_CLUSTER=missing
	around sbatch
	refuses 'vcpus 11 is over the limit of 10' sbatch -c11 --wrap=true </dev/null
	warns 'could not be checked by rc-check-hetjob' sbatch -c10 --wrap=true </dev/null
	RC_POLICY=missing RC_CLUSTER=$ROOT/man/examples/cluster.json refuses 'need 11 nodes' sbatch -N10 : -N1 --wrap=true </dev/null
	around condor_submit
	refuses 'vcpus 11 is over the limit of 10' condor_submit <<<$'request_cpus = 11\nqueue'
	gives $'<>request_cpus = 10\nqueue' condor_submit <<<$'request_cpus = 10\nqueue'
}
