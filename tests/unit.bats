#!/usr/bin/env bats
load helper

@test "units: sizes, durations and rounding" {
	"$RC_BUILD/unit/units"
}
