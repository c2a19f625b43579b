#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# HTCondor submit files.  data/submit.jsonl holds what condor_submit 25.7.2 made of each of its own.
load ../../helper

parse() {
	printf '%s\n' "$@" >job.sub
	rc-parse job.sub
}

# The MiB of each request.
memory() {
	parse "$@" | jq -c '.ram_per_node | if type == "number" then . / 1048576 else . end' | paste -sd ' '
}

# result FILE: rc-parse's status, output and messages, for submit.jq.
result() {
	local requests status=0
	requests=$(rc-parse "$1" 2>said) || status=$?
	((status <= 2))
	printf '%s\1%s\1%s\2' "$status" "$requests" "$(<said)"
}

# agree CASES RESULTS
agree() {
	[ -s "$1" ]
	gives "$(wc -l <"$1")" jq -cRs --slurpfile cases "$1" -f "$BATS_TEST_DIRNAME/submit.jq" "$2"
}

@test "every recorded file gives condor_submit's amounts, or a message" {
	jq -j '.submit + "\u0000"' "$ROOT/tests/data/submit.jsonl" >texts
	while IFS= read -rd '' text; do
		printf %s "$text" >job.sub
		result job.sub
	done <texts >results
	agree "$ROOT/tests/data/submit.jsonl" results
}

@test "every public file gives condor_submit's amounts" {
	[ -f "$CORPUS/field/expected.jsonl" ] || skip 'no corpus'
	jq -c 'select((.file | startswith("submit/")) and .jobs > 0) | {file, jobs: .requests}' \
		"$CORPUS/field/expected.jsonl" >cases
	jq -r .file cases | while read -r file; do
		result "$CORPUS/field/$file"
	done >results
	agree cases results
	try 1 grep -c 'is negative' results
}

@test "common slips get a warning with their line" {
	warns 'job.sub:1: warning: request_memory: a bare 8 means 8 MiB' parse 'request_memory = 8' queue
	same "$out" "{\"ram_per_node\":$((8 * MiB))}"
	warns '"2,048" is 2 MiB' parse 'request_memory = 2,048' queue
	warns 'did you mean request_cpus?' parse 'request_cpu = 4' queue
	same "$out" '{}'
	warns 'job.sub:2: warning: request_cpus: HTCondor ignores it after' parse queue 'request_cpus = 2'
	warns 'job.sub:2: warning: this comment ends' parse "a = 1 \\" '# gone' queue
	warns 'without a queue statement' parse 'request_cpus = 2'
	rejects 'job.sub:1: request_memory: "-400" is negative' parse 'request_memory = -400' queue
	rejects 'no-break space' parse $'request_cpus\302\240= 2' queue
}

@test "a warning is given once, however many jobs it holds for" {
	warns 'a bare' parse 'request_memory = $(Item)' 'queue in (1, 2, 3)'
	same "$(wc -l <<<"$err")" 1
}

@test "plain arithmetic is exact, and anything else stays an expression" {
	gives 1100 memory 'request_memory = 1.1 * 1000' queue
	gives 11 memory 'request_memory = 7 / 2 + (2 - -2) * 2' queue
	gives '{"expr":"max({2048, MemoryUsage ?: 0})"}' memory 'request_memory = max({2048, MemoryUsage ?: 0})' queue
	gives '{"expr":"a isnt undefined ? [x = 1].x : 2"}' memory 'request_memory = a isnt undefined ? [x = 1].x : 2' queue
	rejects 'divides by zero' parse 'request_memory = 1 / 0' queue
	rejects 'too large' parse 'request_cpus = 9223372036854775807 + 1' queue
	rejects 'too large' parse 'request_memory = 9000000T' queue
	local most=9223372036854775807 amount
	for amount in "sum({$most, $most, 5})" "avg({$most, $most, 5})" "quantize($most, 10) * 0 + 1" '4611686018427387905 << 2' '5 << 64'; do
		rejects 'too large' parse "request_memory = $amount" queue
	done
	gives 2058 memory 'request_memory = sum({1 << 11, quantize(7, 5), 0 << 64})' queue
	rejects 'nested too deeply' parse "request_cpus = $(printf '(%.0s' {1..1001})" queue
}

@test "there is one record for each distinct request" {
	gives '1024 2048' memory 'request_memory = $(m)' 'queue 500 m in (1G, 2G, 1024)'
	reads '{"array":"0-1","job_lines":["output = a","output = b"],"extra":{"condor":["log = all","arguments = 1"]}}' \
		parse 'log = all' 'arguments = 1' 'output = a' queue 'output = b' queue
	gives $'{}\n{"extra":{"condor":["+Long = true"]}}' parse queue '+Long = true' queue
	gives 1024 memory 'request_memory = 1G' 'queue 2000000000'
}

@test "a kept line does not depend on how a field was spelled, and one that varies is kept for each job" {
	try 0 parse 'request_memory = 4096' 'environment = HEAP=$(Request_Memory)m $(other)' queue
	same "$(jq -r '.extra.condor[]' <<<"$out")" 'environment = HEAP=4096m $(other)'
	try 0 parse 'requirements = Machine == "$(x)"' 'queue x in (a b)'
	same "$(jq -r '.job_lines[]' <<<"$out")" $'requirements = Machine == "a"\nrequirements = Machine == "b"'
}

@test "items come from lists, files and patterns" {
	printf '1 1G x\r\n2,2G\r\n' >items
	gives '1024 2048' memory 'request_memory = $(m)' 'queue c,m,rest from items'
	gives '3072 1024' memory 'request_memory = $(m)' 'queue c m from (' '1 3G' '# no' '1 1G' ')'
	gives '2048 3072' memory 'request_memory = $(Item)G' 'queue in [1:-1] 1 2 3 4'
	gives 8192 memory 'request_memory = $CHOICE(ItemIndex, 1G, 2G, 8G)' 'queue x in [2:] (a b c)'
	mkdir 5.d && touch 6.d
	gives 6144 memory 'request_memory = $Fn(f)G' 'queue f matching files *.d'
	gives 5120 memory 'request_memory = $Fn(f)G' 'queue f matching dirs *.d'
	rejects 'job.sub:1: queue: no ")"' parse 'queue x in (' a
}

@test "an amount that depends on items that cannot be read is an expression, and no command is run" {
	mkfifo pipe
	for source in missing - pipe 'touch ran |'; do
		warns 'left as an expression' parse 'request_cpus = 2' 'request_memory = $(m)G' "queue m from $source"
		holds "$out" '{"ram_per_node":{"expr":"$(m)G"},"vcpus":2,"lost":["queue: the jobs cannot be counted'
		try 0 parse 'request_cpus = 2' "queue m from $source"
		same "$(jq -c 'del(.lost)' <<<"$out")$err" '{"vcpus":2}'
	done
	rejects 'without running a command' parse 'include command : touch ran' queue
	rejects 'without running a command' parse 'include : touch ran |' queue
	[ ! -e ran ]
}

@test "what only condor_submit can know stays an expression" {
	gives '{"expr":"$RANDOM_CHOICE(1G,2G)"}' memory 'request_memory = $RANDOM_CHOICE(1G,2G)' queue
	gives '{"expr":"$(Cluster:5)"}' memory 'request_memory = $(Cluster:5)' queue
	warns 'too many jobs' parse 'n = 1 + $(Process) / 1000000' 'request_cpus = $INT(n)' 'queue 2000000000'
	holds "$out" '{"expr":"$INT(n)"}'
}

@test "macros have defaults, refer to themselves, and read the environment" {
	gives 6144 memory 'request_memory = $(memory:6GB)' queue
	gives 120 memory 'm = 1' 'M = $(m)2' 'request_memory = $(m)0' queue
	SIZE=3G gives 3072 memory 'request_memory = $ENV(SIZE)' queue
	gives 2048 memory 'request_memory @=end' '# note' '2G' '@end' queue
}

@test "if, elif, else and include choose the lines" {
	echo 'request_memory = 3G' >more.sub
	gives 3072 memory 'a = 1' 'IF ! defined a' 'bad line' 'elif $(a)' 'if version < 8.0' 'else' 'include : more.sub' \
		'endif' 'else' 'request_memory = 9G' 'endif' 'include ifexist : missing' queue
	rejects 'job.sub:1: "a == b" is not a condition' parse 'if a == b' endif queue
	rejects 'no endif' parse 'if true' queue
	rejects 'job.sub:1: endif without if' parse endif queue
	rejects 'cannot read "missing"' parse 'include : missing' queue
}

@test "the parallel universe gives nodes, and components" {
	reads '{"nodes":6,"gpus_per_node":2}' parse 'universe = parallel' 'machine_count = 3' 'request_gpus = 2' 'queue 2'
	reads '{"components":[{"nodes":2,"vcpus":4},{"nodes":3,"vcpus":4}]}' \
		parse 'Universe = Parallel' 'request_cpus = 4' 'machine_count = 2' queue 'machine_count = 3' queue
	rejects 'needs machine_count' parse 'universe = parallel' queue
}

@test "a site's run time is read from the attribute named" {
	gives '{"extra":{"condor":["+Hours = 2"]}}' parse '+Hours = 2' queue
	gives '{"time":7200}' rc-parse --time-attribute=hours:h job.sub
}

@test "the command line defines before the file, and appends before each queue" {
	printf '%s\n' 'request_cpus = $(n)' 'request_memory = 1G' >job.sub
	try 0 rc-parse --from=submit-args -- n=2 -a 'request_memory = $(m)' -batch-name x job.sub -queue m in 2G 3G -terse
	same "$(jq -c '[.vcpus, .ram_per_node / 1073741824, .name]' <<<"$out" | paste -sd ' ')" '[2,2,"x"] [2,3,"x"]'
	rejects 'needs a value' rc-parse --from=submit-args -- job.sub -append
}

@test "CRLF and a BOM make no difference" {
	printf '\357\273\277# x\r\nrequest_cpus = \\\r\n  2\r\nqueue\r\n' >job.sub
	warns 'byte-order mark' rc-parse job.sub
	same "$out" '{"vcpus":2}'
}

# bats test_tags=slow
@test "macros and includes are bounded" {
	rejects 'in a circle' parse 'a = $(b)' 'b = $(a)' 'request_cpus = $(a)' queue
	mapfile -t doubling < <(for i in {1..60}; do echo "m$i = \$(m$((i - 1)))\$(m$((i - 1)))"; done)
	rejects 'more than 1024 KiB' parse 'm0 = x' "${doubling[@]}" 'request_cpus = $(m60)' queue
	rejects 'too much work' parse "${doubling[@]}" 'request_cpus = $(m60)' queue
	rejects 'included' parse 'include : job.sub' queue
	rejects 'distinct requests' parse 'request_cpus = 1$(Process)' 'queue 20001'
}

@test "a submit file may begin as a Slurm dump does" {
	for line in LicenseName=matlab 'QOS=$(q)' 'NodeName=$(JOB)' PartitionName=a; do
		try 0 rc-parse <<<"$line"$'\n  request_memory=2G\nqueue'
		same "$(jq .ram_per_node <<<"$out")" $((2 * GiB))
	done
}

@test "several jobs are an array, with max_materialize as its throttle" {
	gives '{"array":"0-99"}' parse 'queue 100'
	gives '{"array":"0-5%2"}' parse 'max_materialize = 2' 'queue 3 x in (a b)'
	gives '{"array":"0-4"}' parse 'queue 2' 'queue 3'
	touch 1.d 2.d
	gives '{"array":"0-1"}' parse 'queue matching *.d 1.*'
	gives '{"array":"0-9999","extra":{"condor":["output = $(Process)"]}}' parse 'output = $(Process)' 'queue 10000'
	try 0 parse 'request_cpus = $(c)' 'output = $(Process)' 'queue c in (1 2 1)'
	same "$(jq -c '[.array, .job_lines]' <<<"$out" | paste -sd ' ')" '["0-1",["output = 0","output = 2"]] [null,["output = 1"]]'
}

@test "jobs that an array cannot tell apart are a loss" {
	seq 4097 >items
	try 0 parse 'arguments = $(x)' 'queue x from items'
	holds "$out" '"array":"0-4096","lost":["queue: the lines that differ'
	try 0 parse 'executable = $(x)' 'queue x in (a b)'
	holds "$out" 'different executables'
}

@test "a table names its columns, and divides at commas alone" {
	printf '%s\r\n' 'c , m' '2,1 G' '3, 4G' >jobs.csv
	gives '1024 4096' memory 'request_memory = $(m)' 'queue from table jobs.csv'
	gives 4096 memory 'request_memory = $(m)' 'queue from TABLE [1:] jobs.csv'
	gives '1024 2048' memory 'request_memory = $(m)' 'queue from table (' 'a,m' 'x y,1G' ',2G' ')'
	gives 3072 memory 'request_memory = $(m)' 'queue a,m from table(header=none,sep=;) (' 'x,y;3G' ')'
	rejects 'headings are unknown' parse 'queue from table missing'
	rejects "a column's name" parse 'queue from table (' 'a b' 1 ')'
}

@test "retries give the most that a later run asks for, which a policy sees" {
	local lines
	for lines in 'request_memory = 2G, 4G, 80G' $'request_memory = 2G\nretry_request_memory = 4G, 80G' \
		$'request_memory = 2G\nretry_request_memory_increase = 78G' \
		$'request_memory = 2G\nretry_request_memory_increase = RequestMemory * 2\nretry_request_memory_max = 80G'; do
		parse "$lines" queue >request
		same "$(rc-parse --usage request | jq -c .usage.ram)" "[$((2 * GiB)),$((80 * GiB))]"
		try 1 rc-policy --policy="$ROOT/man/examples/policy.json" --user=bob --on-doubt=refuse request
		holds "$err" 'on a retry'
		same "$(rc-to-classad --executable=x request | rc-parse)" "$(<request)"
	done
	same "$(parse 'request_disk = 1G, 3G' queue | jq .retry_disk)" $((3 * GiB))
}

@test "if version asks the HTCondor that is installed" {
	printf '%s\n' 'if version >= 24.0' 'request_cpus = 9' else 'request_cpus = 2' endif queue >job.sub
	mkdir -p {old,new}/{bin,lib}
	touch old/lib/libcondor_utils_23_9_6.so new/lib/libcondor_utils_25_14_1.so
	gives '{"vcpus":2}' env PATH="$PWD/old/bin:$RC_BUILD" rc-parse job.sub
	gives '{"vcpus":9}' env PATH="$PWD/new/bin:$RC_BUILD" rc-parse job.sub
	warns 'no HTCondor is installed' env PATH="$RC_BUILD" rc-parse job.sub
	holds "$out" '{"vcpus":9,"lost":'
}

@test "slot ads in the long form are a pool, and no submit file" {
	printf '%s\n' 'Cpus = 3' 'Machine = "a"' 'Memory = 1000' 'Name = "s@a"' 'PartitionableSlot = true' 'RequestCpus = 1' \
		'Start = (x > 1)' 'State = "Unclaimed"' 'TotalSlotCpus = 8' 'TotalSlotMemory = 4000' '' >slots
	rc-parse >expected <<<'{"Cpus":3,"Machine":"a","Memory":1000,"Name":"s@a","PartitionableSlot":true,"State":"Unclaimed","Start":"\/Expr(x > 1)\/",
		"TotalSlotCpus":8,"TotalSlotMemory":4000}'
	reads "$(jq -c 'del(.date)' expected)" sh -c "rc-parse slots | jq -c 'del(.date)'"
	echo 'cut off' >>slots
	rejects 'slots:12: "cut off" is not of the form' rc-parse slots
}
