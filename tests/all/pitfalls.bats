#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Mistakes that other translators have shipped, one test for each kind.
load ../helper

through() {
	args "$@" | rc-to-sbatch
}

@test "converted twice" {
	gives --mem=1908M rc-to-sbatch <<<'{"ram":2000000000}' # 2e9 / 2^20 = 1907.3
	gives --mem=1908M through "$out"
}

@test "coarse unit" {
	gives --mem=22889M rc-to-sbatch <<<'{"ram":24000000000}' # 22888.2
}

@test "bare number" {
	gives '--mem=1024M --tmp=5M' through --mem=1024 --tmp=5
}

@test "cut to zero" {
	gives --mem=512M rc-to-sbatch <<<'{"ram":"0.5GiB"}'
}

@test "zero means two things" {
	gives '{"vcpus":1}' rc-parse --from=arvados <<<'{"ram":0,"vcpus":1}'
	gives '{"ram_per_node":"all"}' args --mem=0
	gives --mem=0 through --mem=0
}

@test "two memory flags" {
	{ echo '{"ram_per_node":"4G"}' && args -G1 --mem-per-gpu=8G; } | rc-parse --merge >merged.json
	gives '--mem-per-gpu=8192M --gpus=1' rc-to-sbatch merged.json
}

@test "scope lost" {
	gives '--cpus-per-task=4 --mem=8000M' through --mem=8000 -c 4
}

@test "narrowed to 32 bits" {
	gives --mem=4194304M rc-to-sbatch <<<'{"ram":4398046511104}' # 2^42
	gives --mem=4398046511104M through --mem=4398046511104
	refuses 'more than' rc-to-sbatch <<<'{"tasks":4398046511104}'
}

@test "negative" {
	rejects negative args --mem=-400
}

@test "time misread" {
	gives '{"time":60}' args --time=01:00
	gives '{"time":604800}' args --time=7-00
	gives --time=0-00:01:00 through --time=01:00
	gives --time=7-00:00:00 through --time=7-00
}

@test "GPU scope" {
	gives '--nodes=2 --gres=gpu:4' rc-to-sbatch --gpu=gres <<<'{"gpus":8,"nodes":2}'
}

@test "space in a value" {
	gives '#SBATCH --chdir="/a/work dir"' rc-to-sbatch --format=script < <(args -D '/a/work dir')
}

@test "directives too late" {
	script 'set -e' '#SBATCH --mem=8G'
	warns 'job.sh:3: warning: sbatch ignores #SBATCH after the first command, which is on line 2' rc-parse job.sh
	same "$out" '{}'
}

@test "hidden override" {
	script '#SBATCH --mem=8G'
	SBATCH_MEM_PER_NODE=100M gives "{\"ram_per_node\":$((100 * MiB))}" args job.sh
}

@test "a word taken for a separator" {
	script '#SBATCH -o /scratch/hetjob/out' '#SBATCH -e hetjob.err -J "hetjob"'
	reads '{"name":"hetjob","extra":{"sbatch":["--output=/scratch/hetjob/out","--error=hetjob.err"]}}' rc-parse job.sh
}
