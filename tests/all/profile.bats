#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# The site profile, in each command that it concerns.
load ../helper

profile() {
	mkdir -p etc
	echo "$1" >etc/profile.json
	export RC_PROFILE=$PWD/etc/profile.json
}

@test "a setting is the default of its option, which counts over it" {
	profile '{"memory":"per-node","gpu":"gres","time_attribute":"MaxRuntime:m"}'
	echo '{"ram":"4GiB","vcpus":2,"gpus":1,"time":"1h"}' >job.json
	gives "$(rc-to-sbatch --profile=/dev/null --memory=per-node --gpu=gres job.json)" rc-to-sbatch job.json
	holds "$out" --mem=4096M
	gives "$(rc-to-sbatch --profile=/dev/null job.json)" rc-to-sbatch --memory=auto --gpu=auto job.json
	holds "$out" --mem-per-cpu=2048M
	holds "$(rc-to-classad job.json)" 'MaxRuntime = 60'
	holds "$(rc-to-classad --time-attribute=Other job.json)" 'Other = 3600'
	reads '{"time":120}' rc-parse --from=submit <<<$'+MaxRuntime = 2\nqueue'
	holds "$(rc-policy --emit=condor <<<'{"classes":[{"name":"a","max":{"time":"1h"}}]}')" MaxRuntime
}

@test "the site's reserve goes to a workflow's step, and only once" {
	profile '{"reserve_ram":"1GiB"}'
	echo '{"runtime":{"memory":"2 GiB"}}' >step.json
	reads "{\"ram\":$((3 * GiB))}" rc-parse step.json
	reads "{\"ram\":$((3 * GiB))}" rc-parse <(rc-parse step.json)
	reads "{\"ram\":$((3 * GiB))}{\"ram\":$GiB}" rc-parse step.json - <<<'{"ram":"1GiB"}'
	reads "{\"ram\":$((3 * GiB)),\"vcpus\":2}" rc-parse --merge step.json - <<<'{"vcpus":2}'
	reads "{\"ram\":$((2 * GiB))}" rc-parse --reserve-ram=0 step.json
	reads "$(rc-parse --profile=/dev/null --from=sbatch-args -- --mem=1G)" args --mem=1G
}

@test "files lie beside the profile, and a variable or an option counts over it" {
	profile '{"cluster":"small.json","policy":"rules.json"}'
	echo '{"cluster":"small","nodes":[{"names":"n1","cpus":2}]}' >etc/small.json
	echo '{"cluster":"large","nodes":[{"names":"n1","cpus":8}]}' >large.json
	echo '{"classes":[{"name":"a","max":{"vcpus":2}}]}' >etc/rules.json
	echo '{"vcpus":4}' >job.json
	try 1 rc-check-hetjob job.json
	RC_CLUSTER=large.json try 0 rc-check-hetjob job.json
	RC_CLUSTER=etc/small.json try 0 rc-check-hetjob --cluster=large.json job.json
	RC_CLUSTER=large.json try 1 rc-policy --user=bob job.json
	holds "$(rc-glue --site=S --profile=etc/profile.json <large.json)" small
	holds "$(rc-glue --site=S <large.json)" large
}

@test "a profile that is not sound stops every command that reads it" {
	for command in rc-parse rc-to-sbatch rc-to-classad rc-policy rc-check-hetjob 'rc-glue --site=S' 'rc-rank --eval=1'; do
		# shellcheck disable=SC2086 # with its option
		rejects 'missing: No such file' $command --profile=missing <<<'{}'
	done
	profile ''
	rejects 'the input is empty' rc-parse <<<'{}'
	while IFS='|' read -r text message; do
		profile "$text"
		rejects "profile.json:1: $message" rc-parse --keep-going <<<'{}'
	done <<-'END'
		{"memry":"auto"}|memry: unknown setting (try memory)
		{"memory":"much"}|memory: "much" is not one of auto
		{"gpu":"auto","GPU":"gres"}|GPU: is given twice
		{"wrappers":{"mode":3}}|wrappers.mode: expected a string
		{"wrappers":"off"}|wrappers: expected an object
		{"policy":""}|policy: the path is empty
		{}{}|a second profile
	END
}
