#!/usr/bin/env bats
load ../helper

@test "units: sizes, durations and rounding" {
	"$RC_BUILD/unit/units"
}

@test "solver: agrees with a brute force, and its placements are valid" {
	"$RC_BUILD/unit/solver"
}
