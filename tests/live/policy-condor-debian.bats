#!/usr/bin/env bats
# lab: condor-lab pools/debian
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
