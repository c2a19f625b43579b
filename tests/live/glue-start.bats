#!/usr/bin/env bats
# lab: condor-lab pools/check
load ../helper

machines_are() {
	(($(condor_status -af Machine | sort -u | wc -l) == $1))
}

# answer REQUEST [OPTION...]
answer() {
	rc-glue --site=LAB "${@:2}" pool.json >site.ldif
	or_no rc-glue --query --format=json --request=<(echo "$1") site.ldif 2>/dev/null | jq .accepts
}

@test "a pool's GPUs are published, and a START that looks at the job leaves the answer open" {
	eventually machines_are 5
	rc-snapshot condor pool.json
	gpus=$(condor_status gpu.lab.test -af TotalGPUs)
	same "$(answer "{\"gpus\":$gpus}" --no-own-rules) $(answer "{\"gpus\":$((gpus + 1))}" --no-own-rules)" 'true false'
	holds "$(<site.ldif)" "TotalPhysicalAccelerators=$gpus"
	# Only the machine big has this much, and it runs the jobs of alice alone.
	same "$(answer '{"ram":"100GiB"}')" null
	holds "$(<site.ldif)" UnpublishedRules=START
}
