#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Sites with reservations, a topology, GPUs and threads, against what a real Slurm did there.
load ../../helper

JOBS=$ROOT/tests/data/jobs

# at SITE [FILTER]: writes its record to cluster.json, as the jq filter changes it.
at() {
	rc-parse "$JOBS/$1"/*.txt | jq -c "${2:-.}" >cluster.json
}

# answer USER ARGUMENT...: leaves the checker's answer in $out.
answer() {
	out=$(args "${@:2}" | or_no rc-check-hetjob --cluster=cluster.json --user="$1" --format=json)
}

# The dumps of one say nothing of the user's groups.  The other names an empty partition.
MISSED='uni-038|uni-097'
# A component's billing by type of GPU.
MISSED+='|centre-095'

# bats test_tags=slow
@test "every recorded job has Slurm's verdict and allocation, and nearly all its rejection" {
	"$ROOT/tests/differential/score" --json "$JOBS"/*/ >cases
	same "$(wc -l <cases)" "$(tail -qn +2 "$JOBS"/*/cases.tsv | wc -l)"
	same "$(jq -r --arg missed "$MISSED" 'select(.kind and .kind != "rejected" and (.id | test($missed) | not)) | .id' cases)" ''
	jq -es 'map(.right.rejected | values) | (map(select(.)) | length) >= 0.98 * length' cases
}

@test "a job that needs a reserved node waits, and is told for which reservation and until when" {
	at site
	answer carol -p cpu -N6 -t 10
	holds "$out" '"verdict":"waits"'
	holds "$out" "reservation class holds until $(grep -oP 'class .*EndTime=\K\S+' "$JOBS/site/reservations.txt") (some or all of c06)"
	holds "$out" '"rejected":false'
}

@test "a later reservation matters only to a job whose time reaches into it" {
	sed 's/State=ACTIVE/State=INACTIVE/; s/StartTime=[^ ]*/StartTime=2030-01-02T00:00:00/; s/EndTime=[^ ]*/EndTime=2030-01-03T00:00:00/' \
		"$JOBS/site/reservations.txt" >reservations.txt
	rc-parse "$JOBS"/site/{config,nodes,partitions,topology,assoc_mgr}.txt reservations.txt |
		jq -c '.date = "2030-01-01T00:00:00"' >cluster.json
	answer carol -p cpu -N6 -t 10
	holds "$out" '"verdict":"starts"'
	answer carol -p cpu -N6 -t 25:00:00
	holds "$out" '"verdict":"waits"'
	holds "$out" 'from 2030-01-02T00:00:00 until 2030-01-03T00:00:00, and its time limit reaches into that'
	answer carol -p cpu -N6 -t 25:00:00 -w c06
	same "$(jq .suggestion.time <<<"$out")" $((23 * 3600))
}

@test "a reservation is left out of the reasons if a later one holds all the same nodes" {
	at site '.reservations += [{name: "maint", nodes: "c[01-08]", users: ["root"],
		start: "2040-01-01T00:00:00", end: "2040-01-02T00:00:00"}] | .date = "2039-12-31T23:00:00"'
	answer carol -p cpu -t 120
	same "$(jq -r '.reasons[]' <<<"$out" | grep -o 'reservation [a-z]*')" 'reservation maint'
}

@test "a job cannot span switches that nothing joins" {
	at site
	answer alice -p cpu -N7
	holds "$out" '"verdict":"impossible"'
	holds "$out" 'one tree of switches'
	at site 'del(.topologies)'
	answer alice -p cpu -N7
	lacks "$out" '"verdict":"impossible"'
}

@test "a reason names the setting behind it" {
	at uni
	answer alice -N1 -c4 --mem=400G
	holds "$out" MaxMemPerCPU
	answer alice -N1 -n4 --ntasks-per-socket=1
	holds "$out" 'under its tasks per socket'
	answer alice -p gpu -N2 --gpus=8
	holds "$out" TopologyPlugin
}

@test "a line that sbatch or Slurm rejects as typed never starts" {
	at uni
	for line in '-p gpu --gpus-per-task=1' --cpus-per-gpu=2 '-t 5 --time-min=10'; do
		echo "$line"
		# shellcheck disable=SC2086 # several words
		answer alice $line
		holds "$out" '"verdict":"impossible"'
		holds "$out" '"rejected":true'
	done
}

@test "under CR_CPU a thread is handed out alone, whatever other options say of cores" {
	at uni '.config.select_options = ["CR_CPU", "CR_CORE_DEFAULT_DIST_BLOCK"]'
	answer alice -c1
	holds "$out" '"cpus":1,'
}

@test "a Slurm newer than any known gets no proof from a rule that has changed before" {
	at uni
	answer alice -n1 : -n1 -L matlab
	holds "$out" '"verdict":"impossible"'
	at uni '.config.version = "27.05.1"'
	answer alice -n1 : -n1 -L matlab
	holds "$out" '"verdict":"unknown"'
	answer alice -c999
	holds "$out" '"verdict":"impossible"'
}

# A real Slurm left such a job pending with QOSMaxMemoryPerUser, and ran each component alone.
@test "a heterogeneous job's memory counts against limits even where memory is not handed out" {
	at uni '.config.select_options = ["CR_CPU"] | (.qos[] | select(.name == "normal")).per_user = {mem: 10737418240}'
	answer alice -n2 --mem-per-cpu=3G : -n2 --mem-per-cpu=3G
	holds "$out" MaxTRESPerUser
	lacks "$out" '"verdict":"starts"'
	answer alice -n4 --mem-per-cpu=3G
	holds "$out" '"verdict":"starts"'
}

@test "a job goes to its reservation's partition, and from a closed one to the alternate" {
	at dept
	answer alice --reservation=course -G2
	holds "$out" '"verdict":"starts","reasons":[],"placement":[{"component":0,"partition":"teach"'
	answer alice -p older -G1
	holds "$out" '"verdict":"starts","reasons":[],"placement":[{"component":0,"partition":"dgx"'
	try 0 rc-check-hetjob --cluster=cluster.json --format=json <<<'{"partitions":["gone"],"job":{"id":"7","user":"alice","state":"PENDING"}}'
	holds "$out" '"partition":"gone"' # it was there before the partition closed
	at dept '(.partitions[] | select(.name == "gone")).alternate = "older"'
	answer alice -p older
	holds "$out" 'needs partition older, which is INACTIVE'
}

@test "a doubt about groups counts only for a partition that the job needs" {
	doubt='(.partitions[] | select(.name == "mpi")).allow_groups = ["no-such-group"]'
	at dept "$doubt"
	answer alice -p mpi -N2
	holds "$out" '"verdict":"unknown"'
	answer alice -p mpi,dgx -G1
	holds "$out" '"verdict":"starts"'
	at dept "$doubt"' | .config.enforce_part_limits = "ALL" | del(.partitions[].min_nodes)'
	answer alice -p mpi,dgx -G1
	holds "$out" '"verdict":"unknown"'
}

# verdicts USER <<<'VERDICT ARGUMENT...'
verdicts() {
	local verdict line
	while read -r verdict line; do
		eval "answer $1 $line"
		same "$(jq -r .verdict <<<"$out") $line" "$verdict $line"
	done
}

@test "without LimitFactor in the record, an association's limit proves nothing" {
	at centre 'del(.qos[].limit_factor)'
	answer carol -c16
	holds "$out" '"verdict":"unknown"'
	holds "$out" 'add the output of sacctmgr -P show qos format=Name,LimitFactor'
	at centre 'del(.qos[].limit_factor) | (.associations[] | select(.user == "alice")).per_job.node = 2'
	verdicts alice <<<'unknown -n80'
	at centre '(.associations[] | select(.user == "carol")).qos += ["long"]'
	verdicts carol <<<$'impossible -c16\nimpossible -c16 -q long'
}

# Slurm started the first job of each pair.
@test "what a missing configuration, or missing QOS flags, could overturn is unknown" {
	for filter in 'del(.qos[].flags)' 'del(.qos, .config)'; do
		at uni "$filter"
		verdicts alice <<<$'unknown -q long -t 5-0\nimpossible -N7' 2>/dev/null
	done
	at uni 'del(.config)'
	verdicts alice <<<$'unknown -N2 : -N4 -C skylake\nimpossible -N6 : -N1' 2>/dev/null
}

@test "a record of 0.1.0 does not say how many CPUs MaxCPUsPerSocket leaves an exclusive job" {
	at dept '(.partitions[] | select(.name == "half")) |= (del(.max_cpus_per_socket) | .unmodelled = ["MaxCPUsPerSocket"])'
	verdicts alice <<<$'unknown -p half --exclusive -x gpu1\nimpossible -p half -c17'
}

# As on both releases.  A lab's fast clock spoils a relative deadline, so these are not among the cases.
@test "a job's time must fit before its deadline" {
	at mixed-26.05 '.date = "2030-01-01T00:00:00"'
	verdicts alice <<-'END'
		starts --deadline=now+30minutes -t 29
		unknown --deadline=now+30minutes -t 30
		impossible --deadline=now+30minutes -t 31
		impossible --deadline=now+1800 -t 31
		impossible --deadline=now+30minutes
		starts --deadline=now+30minutes -p gpu
		starts --deadline=now+30minutes -t 60 --time-min=20
		impossible --deadline=now+30minutes -t 60 --time-min=31
		impossible --deadline=now+30minutes -t 10 --begin=now+25minutes
		impossible -t 60 : -t 10 --deadline=now+30minutes
		starts --deadline=2030-01-01T01:01 -t 60
		unknown --deadline=2030-01-01T00:59 -t 60
		unknown --deadline=2029-12-31T18:00 -t 60
		unknown --deadline=2029-12-31T18:00 -t 60 --begin=2029-12-31T16:30
		impossible --deadline=2029-12-31T18:00 -t 60 --begin=2029-12-31T17:30
		impossible --deadline=2029-12-30 -p gpu
		unknown --deadline=teatime -t 60
	END
}

@test "under ignore_prefer_validation, a job may prefer a feature that no node has" {
	at layouts
	verdicts alice <<<'impossible --prefer=none'
	at layouts '.config.scheduler_options += ["ignore_prefer_validation"]'
	verdicts alice <<<'starts --prefer=none'
}

# On both releases such a job got one core, on a flat cluster, under switches and in blocks.
@test "--exclusive=topo takes no whole node" {
	at uni
	answer alice -c2 --exclusive=topo
	holds "$out" '"cpus":2,'
}

# Slurm never started such a job where its components could not keep to separate leaves.
@test "a component that wants its switches to itself leaves a heterogeneous job in doubt" {
	at site
	verdicts alice <<<$'unknown -p cpu --exclusive=topo : -p cpu\nstarts -p cpu --exclusive=topo'
}

# Both releases kept such a job waiting for a reservation in 10 days, but not for one in 400.
@test "a job of unlimited time reaches into the reservations of the next year" {
	for row in 2030-01-11:waits 2031-02-05:starts; do
		at layouts 'del(.partitions[].max_time, .partitions[].default_time) | .date = "2030-01-01T00:00:00"
			| .reservations = [{name: "r", nodes: (.nodes | map(.names) | join(",")), users: ["root"],
				start: "'"${row%:*}"'T00:00:00", end: "2032-01-01T00:00:00"}]'
		verdicts alice <<<"${row#*:} -n1"$'\n'"${row#*:} -t 0"
	done
}

@test "hostfile is another name of the arbitrary distribution" {
	at uni
	verdicts alice <<<'unknown -m hostfile'
}
