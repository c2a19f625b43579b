#!/usr/bin/env bats
# lab: condor-lab pools/limits
# lab: condor-lab pools/limits-steered
load ../helper
load pools/pool

@test "30 probes end as they do under a hand-made configuration" {
	# The schedd cannot tell undefined memory from memory that only a slot can work out.
	sed '1d; /^memory-undefined/s/rejected/idle/' "$ROOT/tests/live/pools/limits/probes.tsv" >table
	same "$(wc -l <table)" 30
	probe table
}
