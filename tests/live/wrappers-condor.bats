#!/usr/bin/env bats
# lab: condor-lab pools/small
# shellcheck disable=SC2016,SC2154 # submit files expand their own words; helper.bash sets out and err
# rc-snapshot and the wrapper of condor_submit, on two machines of 8 CPUs.
load ../helper
load pools/pool

# The collector must have been up for one UPDATE_INTERVAL before its listing proves anything.
is_settled() {
	rc-snapshot condor && condor_config_val -schedd -dump >settings &&
		try 1 rc-rank --check --job=large.ad --config=settings pool.ads 2>/dev/null
}

protect() {
	printf '%s\n' 'executable = /bin/true' 'transfer_executable = false' 'request_cpus = $(n:1)' 'queue $(jobs:1)' >job.sub
	chmod 777 .
	lab-as alice condor_submit -dry-run - n=9 "initialdir=$PWD" "$PWD/job.sub" >large.ad
	export RC_POOL=$PWD/pool.json
	eventually is_settled
	wrap condor_submit "${1:-}"
}

as_alice() {
	lab-as alice env -C "$PWD" PATH="$PATH" RC_PROFILE="$RC_PROFILE" RC_POOL="$RC_POOL" condor_submit -terse "$@"
}

@test "a file is refused only if the live pool can run none of its jobs" {
	protect
	try 0 as_alice <job.sub
	same "$err" ''
	refuses 'try request_cpus = 8' as_alice n=9 job.sub
	warns '1 of 2 jobs can never run' as_alice 'n=8 + $(Process)' jobs=2 job.sub
	sed -i 's/^TotalSlotCpus = .*/TotalSlotCpus = 1/; s/^Cpus = .*/Cpus = 1/' pool.ads
	try 0 as_alice n=8 job.sub
	same "$err" ''
	same "$(cut -d' ' -f3 log | xargs)" 'refused warned'
}

# bats test_tags=slow
@test "a held job shows why, with -spool too, and runs once released" {
	protect 'echo too wide >&2; sed "s/^{/&\"hold\":true,/"'
	for option in -terse -spool; do
		warns 'is held: too wide' as_alice "$option" jobs=2 leave_in_queue=true job.sub
		cluster=${out%%.*}
		same "$(condor_q "$cluster" -af JobStatus HoldReason | uniq -c | xargs)" '2 5 held by rc-tools: too wide'
		holds "$(condor_q -hold -wide "$cluster")" 'held by rc-tools'
		condor_release "$cluster"
		eventually jobs_are 0 "ClusterId == $cluster && JobStatus == 5"
	done
}

# bats test_tags=slow
@test "a refusal is a line in syslog" {
	protect
	echo '{"wrappers": {"timeout": 100}}' >"$RC_PROFILE"
	perl -MSocket -e 'socket(S, AF_UNIX, SOCK_DGRAM, 0); bind(S, pack_sockaddr_un("/dev/log")) or die;
		chmod 0666, "/dev/log"; open(F, ">listening"); recv(S, $line, 4096, 0); unlink "/dev/log"; print $line' >heard 3>&- &
	eventually test -e listening
	try 1 as_alice n=9 job.sub
	wait $!
	[[ $(<heard) == *' rc-tools['*']: condor_submit: refused a job of alice: '* ]]
}

@test "no job's text spoils the record" {
	submit alice 'requirements=false;+RequestCpus="caf'$'\xE9''\n\nClusterId = 9\nJobStatus = 2"'
	submit alice 'requirements=false;request_cpus=3'
	same "$(rc-snapshot condor - | jq -c .jobs)" '[{"partitions":["condor"],"state":"waiting","count":2}]'
}
