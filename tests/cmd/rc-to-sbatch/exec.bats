#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# --exec and --script.
load ../../helper

# stub LINE: makes ./stub, a script of that one line.
stub() {
	printf '#!/bin/sh\n%s\n' "$1" >stub
	chmod +x stub
}

@test "the command runs once a request, without a shell, its own arguments last" {
	stub 'printf "<%s>" "$@"; echo'
	gives $'<--job-name=$HOME\n *><--ntasks=2><a b>\n<a b>' \
		rc-to-sbatch --exec -- ./stub 'a b' <<<'{"name":"$HOME\n *","tasks":2} {}'
}

@test "a script in the command gets the request's arguments, unless it has its own" {
	stub 'printf "<%s>" "$@"'
	script true
	gives '<-Q><job.sh><a b><c>' rc-to-sbatch --strict --exec -- ./stub -Q job.sh <<<'{"arguments":["a b","c"]}'
	gives '<job.sh><own>' rc-to-sbatch --strict --exec -- ./stub job.sh own <<<'{"arguments":["a"]}'
	refuses 'only a script can take them' rc-to-sbatch --strict --exec -- ./stub --wrap=true <<<'{"arguments":["a"]}'
}

@test "a command that cannot run the job as it was is named" {
	stub true
	script '#PBS -l nodes=1'
	refuses 'name it with --script' rc-to-sbatch --strict --exec -- ./stub job.sh <<<'{}'
	warns 'will not search PATH' rc-to-sbatch --executable=echo --exec -- ./stub <<<'{}'
}

@test "nothing runs for a refusal, a bad record or empty input" {
	stub 'touch ran'
	refuses 'no' rc-to-sbatch --exec -- ./stub <<<'{"refused":"no"}'
	refuses 'gpu_ram' rc-to-sbatch --strict --exec -- ./stub <<<'{"gpu_ram":"1M"}'
	rejects 'vcpu' rc-to-sbatch --exec -- ./stub <<<'{"vcpu":1}'
	rejects 'follows' rc-to-sbatch --exec -- ./stub <<<'{"vcpus":1},"ram":5}'
	rejects 'empty' rc-to-sbatch --exec -- ./stub </dev/null
	[ ! -e ran ]
}

@test "a command that fails, is killed or is missing is exit 3" {
	stub 'echo ran; exit 1'
	try 3 rc-to-sbatch --exec -- ./stub <<<'{} {}'
	same "$out" ran
	try 3 rc-to-sbatch --keep-going --exec -- ./stub <<<'{} {}'
	same "$out" $'ran\nran'
	stub 'kill -9 $$'
	try 3 rc-to-sbatch --exec -- ./stub <<<'{}'
	try 3 rc-to-sbatch --exec -- ./missing <<<'{}'
	holds "$err" 'cannot run ./missing'
}

@test "the command cannot eat the requests, but gets stdin when they come from a file" {
	stub 'cat; echo done'
	gives $'done\ndone' rc-to-sbatch --exec -- ./stub < <(printf '{}%100000s{}' '')
	echo '{}' >request.json
	gives $'text\ndone' rc-to-sbatch request.json --exec -- ./stub <<<text
}

@test "SBATCH_* may fill gaps, but not change the request" {
	stub 'env | grep ^SBATCH_'
	export SBATCH_MEM_PER_CPU=1 SBATCH_GRES=gpu:1 SBATCH_PARTITION=p SBATCH_ACCOUNT=a
	gives 'SBATCH_ACCOUNT=a' rc-to-sbatch --exec -- ./stub <<<'{"ram":"1M","gpus":2,"partitions":["q"]}'
}

@test "no host file adds tasks, and no variable changes the wait for switches" {
	stub 'echo "${SLURM_HOSTFILE-none} ${SBATCH_WAIT4SWITCH-none}"'
	export SLURM_HOSTFILE=hosts SBATCH_WAIT4SWITCH=7
	gives $'none none\nnone 7' rc-to-sbatch --exec -- ./stub <<<'{"switches":"1@2"} {"vcpus":2}'
}

@test "neither requeue variable overrides either requeue option" {
	stub 'env | grep ^SBATCH_; echo "$@"'
	SBATCH_REQUEUE=1 gives --no-requeue rc-to-sbatch --exec -- ./stub <<<'{"extra":{"sbatch":["--no-requeue"]}}'
}

@test "a job without a name is named after its script, as sbatch would" {
	stub 'echo "${SBATCH_JOB_NAME-none}"'
	script true
	gives $'job.sh\nnone' rc-to-sbatch --script=./job.sh --exec -- ./stub <<<'{} {"name":"x"}'
	SBATCH_JOB_NAME=site gives site rc-to-sbatch --script=job.sh --exec -- ./stub <<<'{}'
}

@test "with components, an argument must be job-wide" {
	local job='{"components":[{"time":60},{"time":60}]}'
	rejects '--partition is not job-wide' rc-to-sbatch --exec -- echo -p x <<<"$job"
	rejects '--time is not job-wide' rc-to-sbatch --exec -- echo -t 5 <<<"$job"
	script true
	rejects '--ntasks is not job-wide' rc-to-sbatch --script=job.sh --exec -- echo -n5 <<<"$job"
	try 0 rc-to-sbatch --exec -- echo --parsable -o out --wrap=true <<<"$job"
}

@test "misuse is exit 2" {
	rejects 'needs -- and a command' rc-to-sbatch --exec <<<'{}'
	rejects 'no --format' rc-to-sbatch --format=nul --exec -- true <<<'{}'
	rejects 'no other --format' rc-to-sbatch --script=x --format=json <<<'{}'
	rejects 'both come from stdin' rc-to-sbatch --script=- <<<'{}'
	rejects 'missing: No such file' rc-to-sbatch --script=missing <<<'{}'
	echo 'echo hello' >plain
	rejects 'must begin with #!' rc-to-sbatch --script=plain <<<'{}'
}

@test "--script replaces the directives and nothing else" {
	script '# about' '#SBATCH --mem=1G' '' '#SLURM -n9' 'cat <<END' '#SBATCH -N5' 'END'
	gives $'#!/bin/sh\n# about\n#SBATCH --ntasks=2\n\ncat <<END\n#SBATCH -N5\nEND' \
		rc-to-sbatch --script=job.sh <<<'{"tasks":2}'
	printf '#!/bin/sh' >bare.sh
	gives $'#!/bin/sh\n#SBATCH --ntasks=2' rc-to-sbatch --script=bare.sh <<<'{"tasks":2}'
}

@test "--script leaves burst buffer lines with their components" {
	script '#SBATCH -n1' '#DW first' '#SBATCH packjob' '#DW second' 'true'
	gives "$(printf '%s\n' '#!/bin/sh' '#SBATCH --ntasks=3' '#DW first' '#SBATCH hetjob' \
		'#SBATCH --ntasks=4' '#DW second' '#SBATCH hetjob' '#SBATCH --ntasks=5' true)" \
		rc-to-sbatch --script=job.sh <<<'{"components":[{"tasks":3},{"tasks":4},{"tasks":5}]}'
	warns 'the script has 2 components, and the request only 1' rc-to-sbatch --script=job.sh <<<'{}'
	same "$out" $'#!/bin/sh\n#DW first\n#DW second\ntrue'
}

@test "--script keeps #PBS lines from overriding the request" {
	script '#SBATCH -c1' '#PBS -l mem=1gb' true
	try 0 rc-to-sbatch --script=job.sh <<<'{"ram":"8G"}'
	same "$(rc-parse <<<"$out" | jq .ram_per_node)" $((8 * GiB))
}

@test "--script drops CRLF, and says so" {
	printf '#!/bin/sh\r\ntrue\r\n' >job.sh
	warns CRLF rc-to-sbatch --script=job.sh <<<'{}'
	same "$out" $'#!/bin/sh\ntrue'
}

@test "a script that reads SLURM_GPUS_PER_NODE gets the option that sets it" {
	script 'echo $SLURM_GPUS_PER_NODE'
	try 0 rc-to-sbatch --script=job.sh <<<'{"gpus_per_node":2}'
	holds "$out" '--gpus-per-node=2'
	try 0 rc-to-sbatch --script=job.sh <<<'{"gpus_per_node":2,"gpu_type":"t4","gres":{"gpumem":5}}'
	holds "$out" '--gres=gpu:t4:2,gpumem:5'
	same "$(sh <<<"$out")" t4:2
}

@test "--script with --exec hands the script to stdin, even to a command that does not read" {
	script '#SBATCH -n9' "# $(printf '%200000s' '')"
	gives '#SBATCH --ntasks=2' rc-to-sbatch --script=job.sh --exec -- grep SBATCH <<<'{"tasks":2}'
	gives '' rc-to-sbatch --script=job.sh --exec -- true <<<'{"tasks":2}'
}

@test "--wrap cannot stand in a script" {
	warns 'command line only' rc-to-sbatch --format=script <<<'{"extra":{"sbatch":["--wrap=true"]}}'
}
