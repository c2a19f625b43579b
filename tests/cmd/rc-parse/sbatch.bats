#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Batch scripts.  tests/live/slurm.bats holds these rules to a real sbatch.
load ../../helper

parse() {
	script "$@"
	rc-parse --from=sbatch job.sh
}

@test "a directive is #SBATCH in column 1, with or without a space" {
	reads '{"tasks":2,"vcpus":3,"nodes":1}' \
		parse '#SBATCH-n2' '# SBATCH -t1' '##SBATCH -t2' '' '  # note' '#SLURM -c3 -N1'
	rejects 'job.sh:2: "ED" is neither' parse '#SBATCHED'
	gives '{}' parse true
}

@test "words are split as sbatch splits them" {
	reads '{"name":"a b"}' parse '#SBATCH -J a\ b # comment'
	reads '{"name":"a b#c'\''d"}' parse "#SBATCH -J 'a b#c\\'d'"
	reads '{"name":"$HOME"}' parse '#SBATCH --job-name="$HO"ME'
	reads '{"tasks":2}' parse '#SBATCH -n' '#SBATCH 2'
	rejects 'job.sh:2: a quote is not closed' parse '#SBATCH -J "a' '#SBATCH b"'
	rejects 'job.sh:3: "b" is neither' parse '' '#SBATCH -J a b'
	rejects '"=" is not a whole number' parse '#SBATCH --ntasks = 2'
	rejects 'begins with ":"' parse '#SBATCH -n1 : -n2'
	rejects 'plain hyphen' parse '#SBATCH –nodes=2'
}

@test "words that sbatch drops are named" {
	warns 'job.sh:2: warning: "#" begins a comment' parse '#SBATCH -J a#b'
	same "$out" '{"name":"a"}'
	warns 'empty word' parse '#SBATCH --comment "" -N9' '#SBATCH -n2'
	same "$out" '{"extra":{"sbatch":["--comment=-n2"]}}'
	warns 'drops "hetjob"' parse '#SBATCH -n2 hetjob -N9'
	same "$out" '{"tasks":2}'
	warns 'cannot be continued' parse "#SBATCH -n2 \\"
	warns 'command line only' parse '#SBATCH --wrap=true'
	same "$out" '{}'
}

@test "lines that sbatch ignores are named" {
	warns 'job.sh:2: warning: sbatch ignores an indented' parse ' #SBATCH -n2' '#SBATCH -c2'
	same "$out" '{"vcpus":2}'
	warns 'job.sh:3: warning: sbatch ignores options after hetjob' parse '#SBATCH -n1' '#SBATCH hetjob -n2'
	same "$out" '{"components":[{"tasks":1},{}]}'
}

@test "CRLF, a BOM and no #! are read the same, and said to be refused by sbatch" {
	printf '\357\273\277#!/bin/sh\r\n\r\n#SBATCH -J x\r\n#SBATCH hetjob\r\ntrue\r\n' >job.sh
	warns 'byte-order mark' rc-parse job.sh
	holds "$err" 'job.sh:1: warning: sbatch will refuse this script'\''s CRLF'
	same "$out" '{"components":[{"name":"x"},{"name":"x"}]}'
	warns 'first line is not #!' rc-parse <<<'#SBATCH -n2'
	same "$out" '{"tasks":2}'
}

@test "what is not text is an error" {
	printf '#!/bin/sh\n\ntrue \0\n' >job.sh
	rejects 'job.sh:3: a NUL' rc-parse job.sh
	printf '#!/bin/sh\r#SBATCH -n2\r' >job.sh
	rejects 'CR alone' rc-parse job.sh
	rejects 'job.sh:2: --job-name: is not UTF-8' parse $'#SBATCH -J caf\351'
	gives '{}' parse $'# caf\351'
}

@test "in a script, options are inherited forwards only" {
	reads '{"components":[{"tasks":1,"partitions":["p"],"time":60},
		{"time":60,"ram_per_node":1048576,"extra":{"sbatch":["--nice=5"]}},
		{"time":120,"ram_per_node":1048576,"extra":{"sbatch":["--nice=5"]}}]}' \
		parse '#SBATCH -n1 -pp -t1' '#SBATCH HetJob' '#SBATCH --mem=1 --nice=5' '#SBATCH packjob' '#SBATCH -t2'
	rejects 'job.sh:4: --mem-per-cpu: sbatch refuses it together with --mem, which this component inherits' \
		parse '#SBATCH --mem=1G' '#SBATCH hetjob' '#SBATCH --mem-per-cpu=5'
}

@test "the first hint overrides those later in a script" {
	reads '{"components":[{"hint":"nomultithread"},{"hint":"nomultithread"},{"threads_per_core":2}]}' \
		parse '#SBATCH --hint=nomultithread' '#SBATCH hetjob' '#SBATCH --hint=multithread' \
		'#SBATCH hetjob' '#SBATCH --threads-per-core=2'
}

@test "the environment does not change what a file says" {
	SBATCH_PARTITION=other reads '{"partitions":["p"]}' parse '#SBATCH -pp'
}

@test "#PBS lines are read as sbatch reads them, over #SBATCH" {
	warns 'job.sh:3: warning: #PBS lines' parse '#SBATCH -J mine' '#PBS -N theirs -q long -j oe' 'true' \
		'#PBS -l nodes=2:ppn=4,walltime=1:00:00,pmem=9gb,mem=2gb -m ae'
	same_json "$out" "{\"name\":\"theirs\",\"partitions\":[\"long\"],\"nodes\":2,\"tasks\":8,\"time\":3600,
		\"ram_per_node\":$((2 * GiB)),\"extra\":{\"sbatch\":[\"--mail-type=END,FAIL\"]}}"
	warns '#PBS' parse '#PBS -l select=2:ncpus=8:mpiprocs=2'
	same_json "$out" '{"nodes":2,"min_cpus_per_node":8,"tasks_per_node":2,"vcpus":4}'
	rejects 'job.sh:2: #PBS -l: "1.5gb" is not a whole number' parse '#PBS -l mem=1.5gb'
}

@test "#BSUB lines are too, and --ignore-pbs turns both off" {
	warns '#BSUB lines' parse '#BSUB -n 2,4 -M 2048 -x -W 10' '#PBS -N x'
	same_json "$out" "{\"tasks\":4,\"ram_per_cpu\":$((2 * MiB)),\"exclusive\":true,\"time\":600}"
	rejects 'refuses "-R"' parse '#BSUB -R "span[hosts=1]"'
	gives '{"extra":{"sbatch":["--ignore-pbs"]}}' parse '#SBATCH --ignore-pbs' '#BSUB -R "x' '#PBS -N x'
}

@test "directives and components are bounded" {
	{ echo '#!/bin/sh'; lines 512 '#SBATCH hetjob'; } >job.sh
	rejects 'more than 512 components' rc-parse job.sh
	{ echo '#!/bin/sh'; lines 30000 '#SBATCH -n1'; } >job.sh
	rejects 'longer than 256 KiB' rc-parse job.sh
	{ printf '#!/bin/sh\ntrue\n'; lines 1000 '#SBATCH -n1'; } >job.sh
	warns '990 more' rc-parse job.sh
}
