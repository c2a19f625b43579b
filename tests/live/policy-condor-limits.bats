#!/usr/bin/env bats
# lab: condor-lab pools/limits
# lab: condor-lab pools/limits-steered
load ../helper
load pools/pool

@test "30 probes end as they do under a hand-made configuration" {
	tail -n +2 "$ROOT/tests/live/pools/limits/probes.tsv" >table
	same "$(wc -l <table)" 30
	probe table
}
