#!/usr/bin/env bats
# lab: condor-lab pools/steer
load ../helper
load pools/pool

# place MiB...: runs a job of each size at once on a free pool, and writes sizes and nodes to placed.
place() {
	condor_rm -all >/dev/null 2>&1 || true
	eventually pool_is_free
	submit alice 'executable=/bin/sleep;arguments=600;request_disk=1024' "request_memory in ($*)" >/dev/null
	eventually jobs_are $# 'JobStatus == 2'
	condor_q -allusers -constraint 'JobStatus == 2' -af RequestMemory 'split(RemoteHost, "@.")[1]' >placed
	ranks_evaluate
}

kinds() {
	sed 's/.$//' placed | sort | uniq -c | xargs
}

@test "20 mixed jobs all go to their kind of node, even 1 MiB from the bound" {
	# shellcheck disable=SC2046 # a word a job
	place $(printf '7000 2000 %.0s' {1..8}) 5343 5342 5343 5342
	same "$(kinds)" '8 2000 std 2 5342 std 2 5343 big 8 7000 big'
}

@test "20 large jobs fill the 16 preferred cores, and overflow" {
	# shellcheck disable=SC2046 # a word a job
	place $(printf '7000 %.0s' {1..20})
	same "$(kinds)" '16 7000 big 4 7000 std'
}

@test "a job may ask for all of a node's memory, though that is no multiple of 128 MiB" {
	printf 'whole\talice\trequest_memory=42736;requirements=Order==2\t-\tran std1 1 42736\n' >table
	probe table
}

@test "a job gets the GPU that it asks for, since only nodes without any have a consumption policy" {
	job=$(submit alice 'executable=/bin/sleep;arguments=600;request_gpus=1;gpus_minimum_capability=8.0')
	eventually gives GPU-aaaa0002 condor_q "$job" -af AssignedGPUs
	condor_status -long >ads
	gives '' rc-policy --check --slots=ads "$ROOT/tests/live/pools/steer/policy.json"
	while read -r consuming setting; do
		printf '%s\n' LIBEXEC=/usr/libexec/condor "$setting" 'include : /lab/files/policy.conf' >node.conf
		gives "$consuming" env CONDOR_CONFIG=node.conf condor_config_val -subsystem startd CONSUMPTION_POLICY
	done <<-'END'
		true # HTCondor looks for GPUs by default, and the lab has none
		true use feature:GPUs
		false GPU_DISCOVERY_EXTRA = -simulate:0,2
		false MACHINE_RESOURCE_GPUs = 2
		false RC_HAS_GPUS = true
	END
}

# ranked PRE POST: places 2 small and 2 large jobs under a site's ranks; - leaves HTCondor's own.
ranked() {
	printf 'NEGOTIATOR_%s_JOB_RANK = %s\n' PRE "$1" POST "$2" | sed '/= -$/d' >/lab/files/ranks.conf
	reconfigure negotiator
	place 2000 2000 7000 7000
	nodes=$(cut -d' ' -f2 placed | xargs)
}

@test "the site's own ranks both break ties, and no more" {
	ranked '1e9 * Order' '-Order'
	same "$nodes" 'std2 std2 big2 big2'
	ranked - 'Order > 0 ? -Order : 0'
	same "$nodes" 'std3 std3 big1 big1'
	ranked '' 'Order == 2 || Order == 5'
	same "$nodes" 'std1 std1 big2 big2'
	ranked 'Order != 1' '-Order'
	same "$nodes" 'std1 std1 big1 big1'
	ranked '-Order' ''
	same "$nodes" 'std3 std3 big1 big1'
}
