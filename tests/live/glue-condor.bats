#!/usr/bin/env bats
# lab: condor-lab pools/busy
load ../helper
load pools/pool

publish() {
	rc-snapshot condor - | rc-glue --site=LAB --format=json >glue.json
}

share() {
	jq -r ".ComputingShare[0] | $1" glue.json
}

note() {
	share '.OtherInfo[]' | sed -n "s/^$1=//p"
}

slot_cpus() {
	condor_status -constraint "$1" -af Cpus | awk '{ sum += $1 } END { print sum + 0 }'
}

slot_cpus_are() {
	(($(slot_cpus "$2") == $1))
}

# queued STATUS: the number of jobs, and of their CPUs.
queued() {
	condor_q -allusers -constraint "JobStatus == $1" -af RequestCpus | awk '{ sum += $1 } END { print NR, sum + 0 }'
}

# occupy MACHINE CPUS MEMORY
occupy() {
	submit alice "executable=/bin/sleep;arguments=3600;request_cpus=$2;request_memory=$3;request_disk=1;requirements=Machine == \"$1.lab.test\""
}

@test "an idle pool offers all its CPUs, and one job those of its largest slot" {
	eventually slot_cpus_are 62 true
	publish
	same "$(share '"\(.FreeSlots) \(.UsedSlots) \(.MaxSlotsPerJob)"')" '62 0 32'
	same "$(share '"\(.TotalJobs) \(.RequestedSlots)"')" '0 0'
}

# answer REQUEST: whether the share accepts it, and has room.
answer() {
	or_no rc-glue --query --format=json --request=<(echo "$1") glue.json 2>/dev/null | jq -r '"\(.accepts) \(.room_now)"'
}

@test "a job is accepted only if some slot has its memory and disk" {
	eventually slot_cpus_are 62 true
	publish
	disk=$(condor_status -af 'int(TotalSlotDisk)' | sort -n | tail -n 1)
	same "$(answer "{\"ram\":\"8192MiB\",\"disk\":$((disk * 1024 / 8))}")" 'true true'
	same "$(answer '{"ram":"8193MiB"}')" 'false false'
	same "$(answer "{\"disk\":$((disk * 1024 * 2))}")" 'false false'
	same "$(answer '{"gpus":1}')" 'false false'
	# The static machine has 3072 MiB, in three slots.
	condor_status -long static.lab.test | rc-parse | rc-glue --site=LAB --format=json >glue.json
	same "$(answer '{"ram":"1024MiB"}'), $(answer '{"ram":"1025MiB"}')" 'true true, false false'
}

@test "a busy pool's figures are those of condor_status and condor_q" {
	occupy shared 3 1024
	occupy shared '1 + 1' 1024
	occupy starved 1 1024
	occupy static 1 128
	occupy drained 4 1024
	submit bob 'request_cpus=5;requirements=false' 3
	submit bob 'request_cpus=7;hold=true'
	eventually jobs_are 5 'JobStatus == 2'
	condor_drain -graceful drained.lab.test
	# The static slot has two CPUs, though its job asks for one.
	eventually slot_cpus_are 12 'State == "Claimed"'
	eventually slot_cpus_are 62 true
	eventually slot_cpus_are 28 'PartitionableSlot && Draining'
	publish
	same "$(share '"\(.RunningJobs) \(.UsedSlots)"')" "$(queued 2 | cut -d' ' -f1) $(slot_cpus 'State == "Claimed"')"
	same "$(share '"\(.WaitingJobs) \(.RequestedSlots)"')" "$(queued 1)"
	same "$(share .FreeSlots)" "$(slot_cpus 'State == "Unclaimed" && Memory > 0 && Draining =!= true')"
	same "$(jq '.ComputingManager[0].TotalSlots' glue.json)" $((62 - 28))
	same "$(share .MaxSlotsPerJob) $(note MaxFreeSlotsOnOneNode)" "16 $((16 - 3 - 2))"

	# What an expression comes to may depend on the slot.
	submit bob 'request_cpus=TARGET.Cpus;requirements=false'
	publish
	same "$(share '"\(.WaitingJobs) \(.RequestedSlots)"')" '4 null'
}
