#!/usr/bin/env bats
# rc-rank --check.  The listings are of real pools; full.ads has every CPU taken, on these machines:
#   n1      16 CPUs, 65536 MiB, HasScratch, zen4, with a consumption policy
#   big     36, 524288, HasScratch, icelake; only for alice's jobs above 16 CPUs or 40960 MiB
#   gpu     8, 32768, zen4, 2 Fpgas, a V100 (7.0, 16000 MiB) and two A100 (8.0, 40377 MiB)
#   static  two slots of 6, 12288, haswell
#   mpi     24, 30000, icelake, dedicated
# shellcheck disable=SC2016,SC2154 # the dollars are HTCondor's; helper.bash sets out
load ../../helper

DATA=$ROOT/tests/data/rank/check

# dry_run LINE...: a real dry run of one small job, with these attributes in place of its own.
dry_run() {
	zcat "$DATA/full.ads.gz" >slots
	sed '/^\.$/,$d' "$DATA/three.dry"
	printf '%s\n' RequestGPUs=0 "$(requires true)" "$@" .
}

# requires CLAUSE: the line that condor_submit makes of "requirements = CLAUSE".
requires() {
	echo "Requirements=($1) && (TARGET.Arch == \"X86_64\") && (TARGET.Memory >= RequestMemory) && (TARGET.Cpus >= RequestCpus)"
}

# machine LINE...: a partitionable slot.
machine() {
	printf '%s\n' 'Name = "m"' 'PartitionableSlot = true' 'Arch = "X86_64"' 'Cpus = 8' 'Memory = 8000' 'Requirements = START' 'Start = true' "$@" ''
}

# judged VERDICT [OPTION...]: the file job gets it on the file slots, with its exit status.
judged() {
	try "$([[ $1 == impossible ]] && echo 1 || echo 0)" rc-rank --check --job=job "${@:2}" slots
	same "${out%%$'\n'*}" "Job 1.0: $1"
}

@test "recorded jobs get the verdict of the idle pool, from its idle and its full listing" {
	for pool in idle full; do
		for user in alice bob; do
			or_no rc-rank --check --job=<(zcat "$DATA/$user.dry.gz") --user=$user --format=json <(zcat "$DATA/$pool.ads.gz") |
				cut -d'"' -f12 >$user
		done
		same "$(paste -d'\n' alice bob)" "$(cut -d' ' -f2 "$DATA/fates")"
	done
}

@test "a reason gives both amounts, for the machines that this user may have" {
	dry_run RequestMemory=600000 >job
	judged impossible --user=bob --format=table
	holds "$out" 'request_memory is 600000 MiB, and the most on any machine that suits the job otherwise is 65536 MiB (slot1@n1.lab.test)'
	try 1 rc-rank --check --job=job --user=alice --format=json slots
	same_json "$out" '{"id":"1.0","user":"alice","verdict":"impossible","suggestion":["request_memory = 524288M"],
		"reasons":["request_memory is 600000 MiB, and the most on any machine is 524288 MiB (slot1@big.lab.test)"]}'
}

@test "a reason names only the conditions that exclude each other" {
	dry_run RequestCpus=20 "$(requires 'CpuModel == "zen4" && OpSys == "LINUX"')" >job
	judged impossible --user=alice
	holds "$out" 'these exclude each other: request_cpus (met on 2 of 6); CpuModel == "zen4" (met on 2 of 6)'$'\n'
	holds "$out" 'CpuModel is "icelake"'
	holds "$out" 'try: request_cpus = 16'
}

@test "a misspelt attribute is named, and mended" {
	dry_run "$(requires 'TARGET.HasScrach && (Cpus > 1 || Disk > 1)')" >job
	judged impossible --user=bob
	holds "$out" 'any machine has HasScrach (did you mean HasScratch?)'
	holds "$out" 'try: requirements = TARGET.HasScratch && (Cpus > 1 || Disk > 1)'
}

@test "GPUs in use count, each with its own properties" {
	local gpus=('RequireGPUs=Capability >= GPUsMinCapability' "$(requires true) && (countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs)")
	dry_run "${gpus[@]}" RequestGPUs=2 GPUsMinCapability=7.5 >job
	judged starts
	dry_run "${gpus[@]}" RequestGPUs=2 GPUsMinCapability=9.0 >job
	judged impossible --user=bob
	holds "$out" 'Capability is from 7 to 8'
	holds "$out" 'try: gpus_minimum_capability = 8'
	zcat "$DATA/busy-25.ads.gz" >slots # one of three GPUs is offline, and has no properties in the ad
	judged unknown
	holds "$out" 'GPUs that are offline'
}

@test "a job keeps its GPUs in a suggestion, unless the pool has none" {
	local gpus=(RequestGPUs=1 GPUsMinCapability=8.0 "$(requires true) && (countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs)")
	dry_run "${gpus[@]}" 'RequireGPUs=DeviceName == "H100" && Capability >= GPUsMinCapability' GlobalJobId='"s#1.0#1"' >job
	judged impossible --user=bob
	holds "$out" $'try: require_gpus = true\n  or, in the queue: condor_qedit JOB RequireGPUs \'Capability >= GPUsMinCapability\''
	dry_run RequestGPUs=1 "$(requires true) && (TARGET.GPUs >= RequestGPUs)" >job
	echo 'NEGOTIATOR_SLOT_CONSTRAINT = GPUs =!= 3' >conf
	judged waits --user=bob --config=conf
	lacks "$out" try:
	machine 'GPUs = 0' >slots
	judged impossible
	holds "$out" 'try: request_gpus = 0'
}

@test "a host's name gets its domain, and a machine that takes nothing spoils no suggestion" {
	dry_run "$(requires 'Machine == "n1"')" >job
	judged impossible --user=bob
	holds "$out" 'try: requirements = Machine == "n1.lab.test"'
	dry_run RequestCpus=9 >job
	{ machine 'Start = false' && machine; } >slots
	judged impossible
	holds "$out" 'try: request_cpus = 8'
}

# HTCondor 25.14 ran the first job once another had taken half of the machine.
@test "a request that follows what a slot has left is no proof, and a noop job needs no slot" {
	local slot=('MachineResources = "Cpus Memory"' 'Disk = 999' 'Start = TARGET.RequestMemory <= 4000') cpus='ConsumptionCpus = 1'
	for memory in 'ConsumptionMemory = TARGET.RequestMemory' 'Plain = true'; do
		dry_run RequestMemory=TARGET.Memory >job
		machine "${slot[@]}" "$cpus" "$memory" >slots
		judged unknown
		sed -i 's/^RequestMemory=TARGET.Memory/& * 2 - 4000/' job
		judged unknown
		sed -i 's/^RequestGPUs=0/RequestCpus=9/' job
		[[ $memory != Plain* ]] || judged impossible
		cpus='Other = 1'
	done
	dry_run RequestCpus=999 IsNoopJob=true >job
	judged unknown
	dry_run RequestCpus=999 IsNoopJob=false >job
	judged impossible
}

@test "rc-policy's START is told in words, and a job that was queued before it gets a time" {
	rc-policy --emit=condor <<<'{"classes":[{"name":"c","max":{"vcpus":4,"time":"1h"}}]}' >conf
	dry_run 'Owner="bob"' 'GlobalJobId="s#1.0#1"' >job
	machine "Start = $(rc-rank --param=RC_START --config=conf)" "RcDefaultTime = $(rc-rank --param=RcDefaultTime --config=conf)" \
		'RcTimeAttribute = "AllowedExecuteDuration"' >slots
	judged impossible
	holds "$out" "m needs a job that the site's policy allows there: "
	holds "$out" 'the job states no time (AllowedExecuteDuration)'
	holds "$out" 'condor_qedit JOB AllowedExecuteDuration 3600'
	sed -i 's/^GlobalJobId.*/RequestCpus=5/' job
	judged impossible --config=conf
	same "${out#*$'\n'}" $'  the schedd refuses the job (SUBMIT_REQUIREMENT_RcPolicy): no class takes the job: c: vcpus 5 is over the limit of 4\n  try: request_cpus = 4'
}

@test "a submit file is not taken for an ad" {
	machine >slots
	rejects 'condor_submit -dry-run' rc-rank --check --job=- slots <<<$'executable = x\nqueue'
}

@test "a limit in START is named, and the suggestion is the most that it allows" {
	dry_run RequestMemory=7000 >job
	machine 'Start = (TARGET.RequestMemory <= 4321 && TARGET.RequestCpus < 4) =?= true' >slots
	judged impossible
	holds "$out" "m needs TARGET.RequestMemory <= 4321: the job's RequestMemory is 7000"
	holds "$out" 'try: request_memory = 4321M'
}

@test "a machine that is drained, offline or closed to all makes a job wait, if it fits" {
	dry_run >job
	for state in 'Offline = true' 'Absent = true' 'Start = false' $'Start = KeyboardIdle > 900\nKeyboardIdle = 3'; do
		machine "$state" >slots
		judged waits
	done
	zcat "$DATA/drained.ads.gz" >slots
	judged waits
	dry_run RequestDisk=999999999 >job # HTCondor 25 leaves this to the slot's Requirements, which a drain hides
	zcat "$DATA/drained.ads.gz" >slots
	judged impossible
}

@test "the load and the claim of running jobs are taken away" {
	dry_run >job
	machine 'Start = LoadAvg < 0.3 && RemoteOwner =?= undefined && size(ChildCpus) == 0' \
		'LoadAvg = 8.0' 'CondorLoadAvg = 8.0' 'RemoteOwner = "x"' 'ChildCpus = { 8 }' >slots
	judged starts
}

@test "what may be otherwise at the time of the match is no proof" {
	dry_run >job
	for start in 'TARGET.Owner == "alice"' 'TARGET.User == "a@b"' 'time() - TARGET.QDate > 1e9' 'userMap("m", TARGET.Cmd) == "x"' \
		'TARGET.RequestCpus == Cpus' 'TARGET.RequestCpus > 4 || ClockMin < 0' 'TARGET.SubmitterUserPrio < 5'; do
		machine "Start = $start" 'ClockMin = 5' >slots
		judged unknown
	done
	dry_run RequestCpus=9 >job
	machine 'Start = TARGET.Owner == "alice"' >slots
	judged impossible
}

@test "a pool that flocks or grows proves nothing, and still says what starts" {
	dry_run RequestCpus=9 >job
	machine >slots
	judged impossible
	for setting in 'FLOCK_TO = cm' 'SCHEDD.FLOCK_TO = cm' 'RC_POOL_GROWS = true' 'DAEMON_LIST = MASTER, JOB_ROUTER' '# Configuration from schedd'; do
		echo "$setting" >conf
		judged unknown --config=conf
	done
	machine 'GLIDEIN_Site = "far"' >slots
	judged unknown
	dry_run RequestCpus=9 'FlockTo="cm"' >job
	judged starts --user=bob
	machine >slots
	judged unknown
}

@test "a transform leaves in doubt just what it changes" {
	dry_run RequestMemory=600000 >job
	judged unknown --user=bob --config="$DATA/schedd.conf"
	dry_run RequestCpus=99 >job
	judged impossible --user=bob --config="$DATA/schedd.conf"
	printf '%s\n' 'JOB_TRANSFORM_NAMES = A' 'JOB_TRANSFORM_A = SET Requirements Fast && ($(MY.Requirements))' >conf
	judged impossible --user=bob --config=conf
	sed -i 's/&&/||/' conf
	judged unknown --user=bob --config=conf
}

@test "a limit in START is told with what was asked, and lowered on the machines that the user may have" {
	local rounds=('Disk = 9999999' 'MachineResources = "Memory Cpus"' 'ConsumptionCpus = 1' 'ConsumptionMemory = quantize(TARGET.RequestMemory, {128})')
	{
		machine 'Start = TARGET.Owner == "alice"'
		machine "${rounds[@]}" 'Start = max({TARGET.RequestMemory, TARGET._condor_RequestMemory}) <= 4000 && TARGET.AllowedExecuteDuration < 100'
	} >pool
	dry_run RequestMemory=6000 AllowedExecuteDuration=50 >job
	cp pool slots
	judged impossible --user=bob
	holds "$out" $'RequestMemory is 6000\n  try: request_memory = 3968M' # 31 * 128
	sed -i 's/=6000/=3990/' job
	judged impossible --user=bob
	holds "$out" 'RequestMemory is 4096'
	sed -i 's/=3990/=1/; s/Duration=50/Duration=500/' job
	judged impossible --user=bob
	holds "$out" 'try: allowed_execute_duration = 99'
}

@test "a job without a time gets the one that the slots' policy tells" {
	dry_run >job
	machine 'Start = TARGET.Hours <= 1.5' 'RcTimeAttribute = "Hours"' \
		'RcDefaultTime = TARGET.Hours > 0 =?= true ? undefined : TARGET.Owner == "bob" ? 1 : 2' >slots
	printf '%s\n' 'JOB_TRANSFORM_NAMES = RcPolicy' 'JOB_TRANSFORM_RcPolicy = EVALSET Hours 1' >conf
	judged starts --user=bob
	judged starts --user=bob --config=conf
	judged impossible --user=alice
	judged unknown
	sed 's/RcPolicy/Site/' conf >site.conf
	judged unknown --user=alice --config=site.conf
	sed -i '1a Hours=3' job
	judged impossible --user=bob --config=conf
	holds "$out" 'try: +Hours = 1.5'
	sed -i /^Rc/d slots
	judged unknown --user=bob --config=conf
}

# fates CONFIGURATION...: each line of stdin is the verdict, attributes, and a part of the reason.
fates() {
	local verdict attributes reason
	printf '%s\n' "$@" >conf
	while IFS='|' read -r verdict attributes reason; do
		dry_run "${attributes//;/$'\n'}" >job
		{ machine 'Memory = 30000' && machine 'Name = "far"' 'Cpus = 16' 'Hidden = true'; } >slots
		judged "$verdict" --config=conf
		holds "$out" "$reason"
	done
}

# Here and below, pools of HTCondor 23.9 and 25.14 refused, kept idle or ran these jobs.
@test "a submit requirement refuses a job that the machines would take" {
	local rule=SUBMIT_REQUIREMENT
	fates "${rule}_NAMES = Small, Project Soft Broken Missing Busy Num" \
		"${rule}_Small = RequestMemory <= 20000" "${rule}_Small_REASON = strcat(\"ask for less than \", RequestMemory)" \
		"${rule}_Project = Lab =?= undefined || TARGET.Project != \"none\"" \
		"${rule}_Soft = Soft ?: true" "${rule}_Soft_IS_WARNING = true" "${rule}_Broken = 1 +" \
		"${rule}_Busy = Patient =!= true || TotalIdleJobs >= 0" "${rule}_Num = Num ?: 1" <<-'END'
			starts|RequestMemory=20000|starts
			impossible|RequestMemory=20001|(SUBMIT_REQUIREMENT_Small): ask for less than 20001
			impossible|Lab=1|for lack of Project
			impossible|Lab=1;Project="none"|"none" is false
			starts|Lab=1;Project="a"|starts
			starts|Soft=false|starts
			impossible|Soft="x"|SUBMIT_REQUIREMENT_Soft
			unknown|Patient=true|TotalIdleJobs
			impossible|Num=0|SUBMIT_REQUIREMENT_Num
			starts|Num=2.5|starts
			starts|Num=0;GlobalJobId="queued#1.0#1"|starts
			impossible|RequestMemory=40000|ask for less than 40000
		END
	[[ $out != *try:* ]] || fail 'the schedd would refuse the suggestion'
}

@test "a job waits for what the negotiator's settings keep from it" {
	fates 'NEGOTIATOR_SLOT_CONSTRAINT = Hidden =!= true' 'NEGOTIATOR_JOB_CONSTRAINT = Parked =!= true' \
		'MATLAB_LIMIT = 1 + 1' 'NEGOTIATOR.OFF_LIMIT = 0' 'DB.BIG_LIMIT = 5' \
		'CONCURRENCY_LIMIT_DEFAULT_DB = 3' 'CONCURRENCY_LIMIT_DEFAULT = 7' <<-'END'
			waits|RequestCpus=12|the job fits far, but NEGOTIATOR_SLOT_CONSTRAINT
			unknown|Parked=true|NEGOTIATOR_JOB_CONSTRAINT
			starts|ConcurrencyLimits="matlab:2,matlab:2"|starts
			waits|ConcurrencyLimits="matlab:2.5"|2.5 of matlab, and MATLAB_LIMIT allows 2
			waits|ConcurrencyLimits="off,other"|OFF_LIMIT allows 0
			starts|ConcurrencyLimits="db.x:3,db.big:5,other:7"|starts
			waits|ConcurrencyLimits="db.x:4"|DEFAULT_DB allows 3
			waits|ConcurrencyLimits="other:8"|DEFAULT allows 7
			waits|ConcurrencyLimits=strcat("mat","lab:3")|3 of matlab
			unknown|ConcurrencyLimits=strcat("matlab:",TARGET.Cpus)|depend on the slot
		END
	fates 'NEGOTIATOR_SUBMITTER_CONSTRAINT = Name != "x"' <<<'unknown|A=1|NEGOTIATOR_SUBMITTER_CONSTRAINT'
}

# parallel COMPONENT...: the dry run of a job whose components have these attributes, parted by ";".
parallel() {
	local process=0 attributes
	dry_run JobUniverse=11 "${1//;/$'\n'}"
	for attributes in "${@:2}"; do
		printf '%s\n' "ProcId=$((++process))" "${attributes//;/$'\n'}" .
	done
}

@test "the components of a parallel job need room at the same time" {
	local verdict reason components
	while IFS='|' read -r verdict reason components; do
		read -ra components <<<"$components"
		parallel "${components[@]}" >job
		machine 'Memory = 30000' 'Disk = 999999' 'DedicatedScheduler = "d"' >slots
		or_no rc-rank --check --job=job --format=json slots >said
		same "$(jq -r .verdict said | uniq -c | xargs)" "${#components[@]} $verdict"
		holds "$(head -n 1 said)" "$reason"
	done <<-'END'
		starts|[]|RequestCpus=4 A=1
		impossible|need 12 CPUs together|RequestCpus=4 A=1 A=2
		impossible|need 32000 MiB|RequestMemory=16000 A=1
		impossible|need 9 CPUs|RequestCpus=6 RequestCpus=1;MinHosts=3
		impossible|also needs its component 1.1: |RequestCpus=1 RequestCpus=9
		unknown|differ in size|RequestCpus=2 RequestCpus=1;MinHosts=4
		starts|[]|RequestMemory=9984;MinHosts=3
		unknown|how it rounds|RequestMemory=10000;MinHosts=3
		unknown|ParallelSchedulingGroup|WantParallelSchedulingGroups=true;MinHosts=2
	END
}

@test "components are told by their cluster, and one may take the slot that another needs" {
	local static=('PartitionableSlot = false' 'DedicatedScheduler = "d"') id
	parallel A=1 "$(requires Fast)" >job
	{ machine "${static[@]}" 'Fast = true' && machine "${static[@]}"; } >slots
	try 0 rc-rank --check --job=job slots
	holds "$out" $'Jobs 1.0, 1.1: unknown\n  the components of the parallel job compete'
	for id in a#7.0 a#7.1 a#7.2 b#7.0 b#7.1 b#8.0; do
		printf '%s\n' "GlobalJobId = \"$id#1\"" "ClusterId = ${id:2:1}" "ProcId = ${id:4}" 'JobUniverse = 11' \
			'Requirements = true' 'TotalSubmitProcs = 2' 'User = "u"' ''
	done >job
	try 1 rc-rank --check --job=job --format=json slots
	same "$(jq -r .verdict <<<"$out" | xargs)" 'impossible impossible impossible starts starts unknown'
	machine 'Disk = 9999' 'DedicatedScheduler = "d"' >slots
	printf '{"components":[{"vcpus":%d},{"vcpus":%d}]}\n' 4 4 5 5 | rc-to-classad --format=ad >job
	try 1 rc-rank --check --job=job slots
	same "$(grep ^Job <<<"$out")" $'Jobs 3, 4: impossible\nJobs 1, 2: starts'
}

@test "an ad from rc-to-classad lacks what the site has condor_submit add" {
	rc-to-classad --format=ad <<<'{}' >job
	machine 'Disk = 9999' 'Start = TARGET.Dept == "physics"' >slots
	try 1 rc-rank --check --job=job slots
	for setting in 'SUBMIT_ATTRS = Other, +Dept' $'EXTENDED_SUBMIT_COMMANDS @=end\n Other = true\n Dept = "text"\n@end'; do
		echo "$setting" >conf
		holds "$(rc-rank --check --job=job --config=conf slots)" 'Job 1: unknown'
	done
	machine 'Disk = 9999' >slots
	gives 'Job 1: starts' rc-rank --check --job=job --config=conf slots
	echo 'APPEND_REQUIREMENTS = TARGET.HasScratch' >conf
	holds "$(rc-rank --check --job=job --config=conf slots)" 'Job 1: unknown'
	machine 'Disk = 9999' 'Start = TARGET.RequestMemory > 1000' >slots
	echo 'JOB_DEFAULT_REQUESTMEMORY = 128' >conf
	try 1 rc-rank --check --job=job --config=conf slots
	echo 'JOB_DEFAULT_REQUESTMEMORY = 2048' >conf
	holds "$(rc-rank --check --job=job --config=conf slots)" 'Job 1: unknown'
	try 1 rc-rank --check --job=<(rc-to-classad --format=ad <<<'{"ram":"500MiB"}') --config=conf slots
}

@test "a listing that is cut short, wherever, never gives a proof" {
	local size at status ends
	dry_run RequestCpus=99 >job
	{ printf 'MyType = "Listing"\nAds = %d\n\n' "$(grep -c '^MyType' slots)" && cat slots; } >whole
	mv slots plain
	size=$(wc -c <plain)
	for ((at = 0; at < size - 1000; at += 4096)); do
		head -c "$at" plain >slots
		rc-rank --check --job=job slots >/dev/null 2>&1 && status=0 || status=$?
		((status != 1)) || fail "cut at $at"
	done
	ends=$(grep -n '^$' whole | cut -d: -f1 | sed '$d')
	for at in $ends; do
		head -n "$at" whole >slots
		judged unknown
	done
	cp whole slots
	judged impossible
	printf %s "$(<plain)" >slots
	judged impossible
	awk -v RS= -v ORS='\n\n' '!/Name = "slot1@big/' plain >slots
	judged unknown
	printf '%s\n' 'MyType = "Collector"' "DaemonStartTime = $(grep -m1 -oP '^LastHeardFrom = \K.*' plain)" '' | cat plain - >slots
	judged unknown
}

@test "a dry run gives each later job as its differences from the first" {
	machine 'GPUs = 1' 'OpSys = "LINUX"' 'Disk = 1000' 'HasFileTransfer = true' >slots
	try 1 rc-rank --check --job="$DATA/three.dry" slots
	same "$(grep ^Job <<<"$out")" $'Job 1.1: impossible\nJobs 1.0, 1.2: starts'
	grep -v '^ProcId=0' "$DATA/three.dry" | sed '/^\.$/,$d; s/^RequestMemory=.*/RequestMemory=9000/' >job
	judged unknown
}

@test "jobs share a verdict only if they agree in all that it rests on" {
	local n
	machine 'Start = TARGET.RequestCpus < 4 || TARGET.Group == "wide"' >slots
	for n in '1 "x"' '5 "x"' '5 "wide"' '5 "x"' '1 "wide"'; do
		printf '%s\n' 'Requirements = true' "RequestCpus = ${n% *}" "Group = ${n#* }" ''
	done >job
	try 1 rc-rank --check --job=job slots
	same "$(grep ^Job <<<"$out")" $'Jobs 2, 4: impossible\nJobs 1, 3, 5: starts'
}

@test "a job that runs, or that needs no machine, is not impossible" {
	dry_run RequestCpus=99 JobStatus=2 >job
	judged starts
	dry_run RequestCpus=99 JobUniverse=12 >job
	judged unknown
	gives '' rc-rank --check --job=- slots <<<'All queues are empty'
	rejects 'empty' rc-rank --check --job=- slots </dev/null
}

@test "an ad from rc-to-classad gets the pool's verdict, or none" {
	local commands verdict
	zcat "$DATA/full.ads.gz" >slots
	while IFS='|' read -r verdict commands; do
		printf '%s\n' executable=a "${commands//;/$'\n'}" queue | rc-parse --from=submit | rc-to-classad --format=ad >job
		holds "$(or_no rc-rank --check --job=job --user=bob slots)" "Job 1: $verdict"
	done <<-'END'
		starts|request_memory = 2048 * (NumJobStarts + 1)
		impossible|request_memory = 65537
		unknown|universe = docker;docker_image = debian
		unknown|container_image = docker://debian
		unknown|transfer_input_files = https://data.lab.test/a
		starts|universe = parallel;machine_count = 2;request_cpus = 12
		impossible|universe = parallel;machine_count = 3;request_cpus = 12
	END
}
