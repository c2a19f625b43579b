#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Lists of jobs.  Each folder of data/queue has a real queue, and in submitted.txt the arguments of its jobs.
load ../../helper

QUEUES=$ROOT/tests/data/queue
export TZ=UTC

read_list() {
	rc-parse --from=slurm-jobs "$@"
}

# job ID FILTER <requests
job() {
	jq -c --arg id "$1" "select(.job.id == \$id) | $2"
}

@test "a queued job asks for what its arguments did, in each form and version" {
	# The site's defaults.  What the text or the JSON of some version cannot show is left out.
	local shape='del(.job, .name, .account, .qos, .lost) |
		({ram_per_cpu: 2097152000, time: 3600, partitions: ["cpu"]} | to_entries) as $usual | with_entries(select(IN($usual[]) | not))'
	local lines=('-n 100' '-N2-4 --use-min-nodes' '-N2 -n7 -c3 --mem=0' '-N3 --ntasks-per-node=5'
		'-p gpu -n2 --gpus-per-task=a100:1 -c2' '-p gpu --gres=gpu:1 --gres-flags=enforce-binding' '-w c[01-03]')
	set -f
	# shellcheck disable=SC2086 # the words of a line
	for line in "${lines[@]}"; do args $line; done | jq -cS "$shape" >expected
	set +f
	for list in "$QUEUES"/2*/{scontrol.txt,oneline.txt,jobs.json}.gz; do
		echo "$list"
		ids=$(for line in "${lines[@]}"; do awk -F '\t' -v line="$line" '$3 == line { print $1 + 0 }' "${list%/*}/submitted.txt"; done)
		zcat "$list" | read_list 2>/dev/null |
			jq -csS --arg ids "$ids" "INDEX(.job.id)[\$ids | splits(\"\n\")] | $shape" >got
		diff expected got
	done
}

@test "text and JSON give the same requests, and need no --from" {
	local waiting='select(.job.state == "PENDING") | del(.job.reason, .job.listed, .job.doubt)'
	zcat "$QUEUES/24.11/jobs.json.gz" | rc-parse | jq -c "$waiting" >expected
	for list in scontrol oneline; do
		zcat "$QUEUES/24.11/$list.txt.gz" | rc-parse 2>/dev/null | jq -c "$waiting" | diff expected -
	done
	same "$(job 28 .exclusive <expected) $(job 29 .exclusive <expected) $(job 30 .oversubscribe <expected)" 'true "user" true'
	same "$(job 24 '[.tasks, .overcommit]' <expected) $(job 20 .node_counts <expected)" '[100,true] "2,4"'
	same "$(job 35 .hold <expected) $(job 36 .job.begin <expected)" 'true "2026-12-30T15:57:29"'
	same "$(job 43 '.job | [.user, .dependency]' <expected)" '["bob","afterok:42(unfulfilled)"]'
}

@test "a heterogeneous job is one request, and so is an array" {
	zcat "$QUEUES/22.05/scontrol.txt.gz" | read_list 2>/dev/null >all
	same "$(job 38 '[.components[] | [.partitions[], .nodes, .gpus]]' <all)" '[["cpu",2,null],["gpu",null,1],["cpu",1,null]]'
	same "$(job 36 '[.array, .job.state]' <all) $(job 3 '[.array, .job.state]' <all)" '["13-100:3%4","PENDING"] ["1-3","COMPLETED"]'
	holds "$(job 37 .lost <all)" SLURM_BITSTR_LEN
	same "$(job 39 . <all)" ''
}

@test "a task that was held by itself is a job of its own" {
	jq '.jobs |= [.[] | select(.job_id == 37) | ., (.array_task_string = "" | .array_task_id.set = true |
		(.array_task_id.number = 101), (.array_task_id.number = 102 | .priority.number = 0))]' "$QUEUES/24.11/few.json" | read_list >all
	same "$(job 37 '[.array, .hold]' <all) $(job 37_102 .hold <all)" '["101,1-100:3%4",null] true'
}

@test "sacct's history has the totals, from its table and from its JSON" {
	zcat "$QUEUES/24.11/sacct.json.gz" >sacct.json
	for list in sacct.json "$QUEUES/24.11/sacct.txt"; do
		read_list "$list" >all
		# -n3 -c2 -C ib --mem-per-cpu=1500 -t 10
		same "$(job 1 '[.tasks, .ram_per_cpu / 1048576, .time, .features, .job.history]' <all)" '[6,1500,600,"ib",true]'
		same "$(job 2 '[.gpus, .ram_per_node, .job.state]' <all)" "[2,$((3 * GiB)),\"FAILED\"]"
		same "$(job 4 '[.components[].tasks]' <all) $(job 3 .array <all)" '[2,4] "1-3"'
		same "$(job 34 .features <all)" '"[icelake|genoa]"'
	done
	rejects 'some columns are missing' read_list <<<$'JobID|User\n1|bob'
	rejects 'cannot tell the format' rc-parse <<<$'JobIDRaw|User|Account|State\n1|bob|lab|FAILED'
	rejects --from=slurm-jobs rc-parse < <(jq -S . "$QUEUES/24.11/few.json")
	rejects 'when its query fails' read_list < <(sed 1q "$QUEUES/24.11/sacct.txt")
	warns SLURM_TIME_FORMAT read_list < <(sed 's/2026-12-29T/Ystday /' "$QUEUES/24.11/sacct.txt")
	rejects 'use sacct --json' read_list <<<$'JobID|JobName|User|Partition|State|ReqTRES\n1|a\nb|bob|cpu|FAILED|cpu=1'
}

@test "a user's text changes no other job, and one that is ambiguous is named" {
	read_list "$QUEUES/24.11/few.txt" | grep -v '"id":"26"' >others
	for text in 'Comment=a\n\nJobId=9 JobName=x' 'Comment=a\n   TresPerNode=gres/gpu:9' 'Comment=caf\xe9 Partition=x' \
		'Comment=a\n\nNodeName=x CPUs=1'; do
		echo "$text"
		sed "0,/^   StdErr=/s||   $text\n&|" "$QUEUES/24.11/few.txt" >list
		gives "$(read_list "$QUEUES/24.11/few.txt")" read_list list
		gives "$(read_list "$QUEUES/24.11/few.txt")" rc-parse list
	done
	for name in 'x\n\nJobId=37 JobName=y' 'x\n\nJobId=9 JobName=y' 'x UserId=root(0) GroupId=root(0)'; do
		echo "$name"
		sed "1s|JobName=.*|JobName=$name|" "$QUEUES/24.11/few.txt" >list
		warns 'job 26: ' read_list list
		holds "$err" --json
		same "$(grep -v '"id":"26".*"doubt"' <<<"$out")" "$(<others)"
	done
	sed '1s|JobName=.*|JobName=caf\xe9|' "$QUEUES/24.11/few.txt" | read_list >all
	same "$(job 26 .name <all)" '"caf?"'
}

# Each edit gives what Slurm 24.11 or 26.05 printed for a job with such a text.
@test "a text that could pass for a job's values, or for a job, puts it in doubt" {
	local few=$QUEUES/24.11/few.txt gpus='TresPerJob=gres/gpu:9'
	local out='0,/^   StdOut=.*/s||&' errors='0,/^   StdErr=.*/s||'
	read_list "$few" | sed 1d >others
	while read -r edit; do
		echo "$edit"
		sed "$edit" "$few" >list
		warns 'job 26: ' read_list list
		holds "$err" --json
		same "$(grep -v '"id":"26".*"doubt"' <<<"$out")" "$(<others)"
	done <<-EOF
		$errors&\n   $gpus|; $out\n   $gpus|
		${errors}   SubmitLine=sbatch -o a\n   $gpus\n&|; $out\n   $gpus|
		$out\n   Switches=1@00:00:00\n   MailUser=a\n   StdOut=b MailType=END|
		0,/Network=.*/s//Network=x Reservation=foo/
		0,/^   TresPer.*/s///
	EOF

	sed '/^   Tres/d; s|,gres/gpu=2||; /^$/q' "$few" >plain
	tr -d '\n' <plain | sed "s|StdOut=[^ ]*|& $gpus|; s/$/\n/" >list
	warns 'or leave out -o' read_list list
	gives "$(read_list plain)" read_list < <(sed "s|$gpus|TresPerTask=cpu=2|" list)

	{ sed '/^$/q' "$few" && sed 's/^JobId=26/JobId=999/; /^$/q' "$few" && sed '1,/^$/d' "$few"; } >list
	warns 'job 39 follows job 999' read_list list
	same "$(jq -sc 'map(select(.job.doubt).job.id)' <<<"$out")" '["26","999"]'
	sed -i '0,/^   StdOut=/{/^   Std/d}; s/^JobId=999/JobId=27/' list
	warns 'job 27: ' read_list list
	warns 'job 37: it is listed twice' read_list < <(sed '1s/26/37 ArrayJobId=37 ArrayTaskId=1-2/' "$few")
	warns 'JobName: a user' read_list <<<$'JobID|JobName|User|Partition|State|ReqTRES\n1|a|bob|cpu|FAILED|cpu=1'
}

@test "a name is no set of components, and flags and buffer lines are read whole" {
	sed '1s/$/ HetJobIdSet=1-5/; 0,/^   StdOut=.*/s||&\n   BurstBuffer=#DW a\n#DW b\n   GresEnforceBind=Yes,KillOInInvalidDependent=Yes,SpreadJob=Yes|
		/^$/q' "$QUEUES/24.11/few.txt" | read_list >all
	same "$(job 26 '[.name, .burst_buffer, .gres_flags, .spread, .job.doubt]' <all)" \
		'["job HetJobIdSet=1-5","#DW a\n#DW b",["enforce-binding"],true,null]'
}

@test "a job without nodes is not taken for one with a node" {
	warns 'it asks for no nodes' read_list < <(sed 's/NumNodes=[^ ]*/NumNodes=0/; s/ReqTRES=.*/ReqTRES=(null)/; /^$/q' "$QUEUES/24.11/few.txt")
}

@test "jobs before nodes are a part of a cluster, and jobs without owners are no list" {
	{ cat "$QUEUES/24.11/few.txt" && echo 'NodeName=n1 CPUTot=4 RealMemory=100 State=IDLE Owner=N/A'; } >dump
	same "$(rc-parse dump 2>/dev/null | jq -r '.nodes[].names')" n1
	printf 'JobId=%d JobName=a JobState=PENDING Partition=p NumCPUs=2 UserId=a\n' 1 2 >dump
	rejects '22.05 to 26.05' read_list dump
}

@test "the JSON of a single job has no date, and is no failed query" {
	# As scontrol --json show job 26 prints it.
	jq '.jobs |= .[:1] | .last_update.number = 0' "$QUEUES/24.11/few.json" | read_list >all
	same "$(jq -r .job.id all)" 26
}

@test "a list that is cut short gives an error and no job" {
	for list in few.txt few.json sacct.txt; do
		size=$(wc -c <"$QUEUES/24.11/$list")
		for cut in 3 40 $((size / 3)) $((size / 2)); do
			echo "$list without $cut"
			rejects 'cut short' read_list < <(head -c "-$cut" "$QUEUES/24.11/$list")
		done
	done
	rejects 'job 39 lacks some of its components' read_list < <(sed '/^JobId=41 /,$d' "$QUEUES/24.11/few.txt")
}

@test "an empty queue is told from a failed query, and from an unknown version" {
	gives '[]' read_list "$QUEUES/24.11/empty.json"
	gives '[]' rc-parse <<<'No jobs in the system'
	for list in "$QUEUES"/*/failed.json; do
		rejects 'the query failed' rc-parse "$list"
	done
	rejects 'the input is empty' read_list </dev/null
	rejects 'is not the output of' read_list <<<'slurm_load_jobs error: Unable to contact slurm controller'
	rejects 'from Slurm 27.11.0, and only' read_list < <(jq '.meta.slurm.release = "27.11.0"' "$QUEUES/24.11/few.json")
	rejects '22.05 to 26.05' read_list < <(sed 's/NumCPUs=/Processors=/' "$QUEUES/24.11/few.txt")
	warns 'does not show which jobs are exclusive' read_list < <(zcat "$QUEUES/26.05/jobs.json.gz")
}

@test "a job passes through filters, writers ignore it, and its id is only a number" {
	local request='{"vcpus":2,"job":{"id":"154","user":"alice","state":"PENDING","submitted":"2026-12-29T14:13:00"}}'
	gives "$request" rc-parse <<<"$request"
	gives --cpus-per-task=2 rc-to-sbatch --strict <<<"$request"
	rejects "job.id: \"1; reboot\" is not a job's number" rc-parse <<<'{"job":{"id":"1; reboot","user":"a"}}'
	rejects 'job: needs an id and a user' rc-parse <<<'{"job":{"id":"1"}}'
}

@test "what Slurm has filled in for a partition is not taken for what the job asked" {
	read_list "$QUEUES/filled.txt" >all
	# -p gpu --gres=gpu:2 --ntasks-per-node=2 --mem=16G, under DefMemPerGPU=16000
	same "$(job 23 '[.ram_per_node, .ram_per_gpu]' <all)" "[$((16 * GiB)),null]"
	# -p gpu --gpus=1, under the same
	same "$(job 8 '[.ram_per_node, .ram_per_gpu, .gpus]' <all)" '[null,null,1]'
	# -p gpu -G 1 --mem-per-gpu=1G, under DefCpuPerGPU=4
	same "$(job 19 '[.ram_per_gpu, .vcpus_per_gpu]' <all)" "[$GiB,null]"
	# -p gpu,cpu -c8 --mem-per-cpu=4G, which cpu has made -c16 under MaxMemPerCPU=2900
	same "$(job 41 '[.vcpus, .ram_per_cpu]' <all)" "[8,$((4 * GiB))]"
	# -n1, which MinNodes=2 has given two nodes
	same "$(job 16 '.components[0] | [.tasks, .nodes]' <all)" '[1,null]'
}
