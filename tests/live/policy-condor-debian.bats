#!/usr/bin/env bats
# lab: condor-lab pools/debian
# shellcheck disable=SC2154 # helper.bash sets err
load ../helper
load pools/pool

@test "the policy holds beside a START in condor_config.local, which is read later" {
	holds "$(condor_config_val -verbose START)" condor_config.local
	tr '|' '\t' >table <<-'END'
		member|alice|request_memory=50GB|-|ran memory 1 51200
		outsider|bob|request_memory=1GB;requirements=Machine=="node03.lab.test"|-|idle
		edited|bob|request_memory=1GB|RequestMemory 51200|idle
		unwelcome|bob|+Unwelcome=true|-|idle
	END
	probe table
	same "$(condor_status -constraint 'SlotTypeID == 0' -af Machine)" node02.lab.test
	condor_status -long | rc-policy --check --slots=- "$ROOT/tests/live/pools/debian/policy.json"
}

# bats test_tags=slow
@test "steering is not in force until a restart, and a drained machine is still in the pool" {
	jq '.steer = [{jobs: {above: {vcpus: 1}}, to: {nodes: ["node01"]}}]' "$ROOT/tests/live/pools/debian/policy.json" >policy.json
	rc-policy --emit=condor policy.json >/lab/files/policy.conf 2>/dev/null
	reconfigure startd
	condor_drain node03.lab.test >/dev/null
	eventually gives Drained condor_status -constraint 'Name == "slot1@node03.lab.test"' -af State
	condor_status -long >ads
	refuses '(restart the startd): node01.lab.test, node02.lab.test' rc-policy --check --slots=ads policy.json
	holds "$err" 'shows no Start: node03.lab.test'
	lacks "$err" 'not in the pool'
}
