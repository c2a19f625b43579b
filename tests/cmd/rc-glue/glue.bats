#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # helper.bash sets out and err; each test sets its own clock
# rc-glue without a scheduler.  data/load was recorded on a busy Slurm 24.11.
load ../../helper

LOAD=$ROOT/tests/data/load
ODD='Qu é,+"<&;=#\ x'

clean_up() {
	[ ! -s slapd.pid ] || kill "$(<slapd.pid)"
}

recorded() {
	rc-parse "$LOAD"/{config,nodes,partitions}.txt "${1:-$LOAD/jobs.txt}" 2>/dev/null
}

# shares FILTER: of the record on stdin.
shares() {
	rc-glue --site=S --format=json | jq -c "[.ComputingShare[] | $1]"
}

odd_cluster() {
	jq --arg name "$ODD" '.partitions[1].name = $name' "$ROOT/man/examples/busy.json" |
		jq '.nodes[0] += {gres: {"gpu:a100": 2}, disk: "100G"}' |
		rc-glue --site="$ODD" --endpoint=org.example=https://ce.example.org/a?b=c "$@"
}

# share NAME [ATTRIBUTE: VALUE...]: an entry of another site's.
share() {
	printf '%s\n' "dn: GLUE2ShareID=$1,o=glue" 'objectClass: GLUE2ComputingShare' "GLUE2ShareID: $1"
	shift
	printf 'GLUE2ComputingShare%s\n' "$@"
	echo
}

# ask REQUEST FILTER [OPTION...]: of the shares on stdin.
ask() {
	or_no rc-glue --query --format=json --request=<(echo "$1") "${@:3}" 2>/dev/null | jq -cs "map($2)"
}

@test "slots are CPUs: as sinfo and squeue counted them, less those without memory" {
	# sinfo: short has 8 allocated and 32 idle, of which a1's 5 have no memory; long may use 12 of each 16.
	same "$(recorded | shares '[.UsedSlots, .FreeSlots, .FreeSlotsWithDuration]')" '[[8,27,"27:7200"],[0,24,"24"]]'
	# Two nodes of short are 16 + 8.  Five records run, of which two are one heterogeneous job.
	same "$(recorded | shares '[.MaxSlotsPerJob, .RunningJobs, .SuspendedJobs]')" '[[24,4,0],[24,0,1]]'
	same "$(recorded "$LOAD/jobs-oneline.txt")" "$(recorded)"
}

@test "arrays count by task, and one that is cut short is unknown" {
	warns 'SLURM_BITSTR_LEN=0' rc-parse --from=scontrol "$LOAD/jobs.txt"
	same "$(recorded | shares '[.WaitingJobs, .RequestedSlots, .TotalJobs]')" '[[null,null,null],[1,4,2]]'
	# 450 + 3 tasks of 2 CPUs, 4 tasks of 1, a job of 4 in both partitions, and one of 4 + 2.
	sed 's/ArrayTaskId=1-2,[^ ]*/ArrayTaskId=1-2,4/' "$LOAD/jobs.txt" >whole
	same "$(recorded whole | shares '[.WaitingJobs, .RequestedSlots]')" '[[459,920],[1,4]]'
	same "$(recorded whole | rc-glue --site=S --format=json | jq '.ComputingService[0].WaitingJobs')" 459
}

@test "a pool's partitionable and dynamic slots count once" {
	jq -n '{Machine: "a", State: "Unclaimed", Memory: 1024} as $slot | [
		$slot + {Name: "1@a", PartitionableSlot: true, Cpus: 5, TotalSlotCpus: 8, TotalSlotMemory: 2048},
		$slot + {Name: "1_1@a", DynamicSlot: true, Cpus: 3, State: "Claimed"},
		$slot + {Name: "1@b", Machine: "b", Cpus: 2}, $slot + {Name: "2@b", Machine: "b", Cpus: 2, State: "Claimed"},
		$slot + {Name: "3@b", Machine: "b", Cpus: 2, State: "Owner"}]' >slots
	jq -n '[1, 1, 2, 5 | {ClusterId: 1, JobStatus: ., RequestCpus: 3}]' >queue
	same "$(rc-parse slots queue | shares '[.MaxSlotsPerJob, .FreeSlots, .UsedSlots, .RequestedSlots, .TotalJobs]')" '[[8,7,5,6,3]]'
	same "$(rc-parse slots <(echo All queues are empty) | shares .TotalJobs)" '[0]'
	same "$(rc-parse slots <(true) | shares .TotalJobs)" '[null]'
	same "$(rc-parse slots | shares .TotalJobs)" '[null]'
	rejects 'no static or partitionable slot' rc-parse queue
	rejects 'cannot hold both' rc-parse slots "$LOAD/nodes.txt"
	rejects 'HTCondor pool' rc-check-hetjob --cluster=<(rc-parse slots) <<<'{}'
}

@test "memory is in decimal MB, and what is unknown or unlimited is left out" {
	echo '{"nodes":[{"names":"n[1-3]","cpus":4,"ram":"16000MiB"}],"partitions":[{"name":"a","max_nodes":1,"max_time":"48h","max_ram_per_node":"8000MiB"},{"name":"b"}]}' >record
	same "$(shares '[.MaxMainMemory, .MaxWallTime, .MaxMultiSlotWallTime, .MaxSlotsPerJob, .FreeSlots, .UsedSlots]' <record)" \
		'[[8388,172800,172800,4,null,null],[null,null,null,12,null,null]]'
	same "$(rc-glue --site=S --format=json record | jq -c '.ExecutionEnvironment[] | [.MainMemorySize, .LogicalCPUs, .TotalInstances]')" '[16777,4,3]'
}

@test "a partition's state and QOS are heeded" {
	same "$(jq -n '{nodes: [{names: "n[1-9]", cpus: 4}], busy: [], qos: [{name: "q", per_job: {cpu: 10, time: 60}}, {name: "normal"}],
		partitions: ([{qos: "q"}, {state: "DOWN"}, {state: "DRAIN"}, {state: "INACTIVE"}] | to_entries | map(.value + {name: "p\(.key)"}))}' |
		shares '[.ServingState, .MaxSlotsPerJob, .FreeSlotsWithDuration]')" \
		'[["production",10,"36:60"],["queueing",36,"0"],["draining",36,"0"],["closed",36,"0"]]'
	same "$(jq -n '{nodes: [{names: "n", cpus: 64}], qos: [{name: "a", per_user: {cpu: 8}}, {name: "b", per_job: {cpu: 4}}]}' | shares .MaxSlotsPerJob)" '[8]'
}

@test "IDs are stable, and options place the service in a site's tree" {
	export SOURCE_DATE_EPOCH=86400
	jq '.nodes |= reverse | .nodes[].down = true | del(.busy)' "$ROOT/man/examples/busy.json" >later
	same "$(rc-glue --site=S later | grep ^dn:)" "$(rc-glue --site=S "$ROOT/man/examples/busy.json" | grep ^dn:)"
	try 0 rc-glue --site=S --service-id=urn:a,b --base-dn=o=x --rule=VO:a --rule=short=VOMS:/b/Role=c later
	same "$(head -n 1 <<<"$out")" 'dn: GLUE2ServiceID=urn:a\2Cb,o=x'
	holds "$out" 'GLUE2EntityCreationTime: 1970-01-02T00:00:00Z'
	same "$(sed -n 's/^GLUE2PolicyRule: //p' <<<"$out" | xargs)" 'VO:a VO:a VOMS:/b/Role=c'
}

@test "nothing is written unless the whole document is good" {
	rejects 'control character' rc-glue --site=S <<<'{"partitions":[{"name":"a"},{"name":"b\u0007"}]}'
	rejects 'is there twice' rc-glue --site=S <<<'{"partitions":[{"name":"a"},{"name":"a"}]}'
	rejects 'names no queue' rc-glue --site=S --rule=b=VO:x <<<'{"partitions":[{"name":"a"}]}'
	rejects 'nodes that the record lacks' rc-glue --site=S <<<'{"nodes":[{"names":"a","cpus":1}],"busy":[{"names":"b","cpus":1}]}'
	SOURCE_DATE_EPOCH=soon rejects 'SOURCE_DATE_EPOCH' rc-glue --site=S "$ROOT/man/examples/busy.json"
	rejects 'either --site or --query' rc-glue
}

@test "the XML is valid, and odd names stay text in it and in JSON" {
	same "$(odd_cluster --format=json | jq -r '.ComputingService[0].Name, .ComputingShare[1].MappingQueue')" "$ODD"$'\n'"$ODD"
	command -v xmllint || skip 'needs xmllint'
	odd_cluster --format=xml --rule=VO:a >odd.xml
	same "$(xmllint --xpath 'string((//*[local-name()="MappingQueue"])[2])' odd.xml)" "$ODD"
	[ -e "$CORPUS/glue/glue2.xsd" ] || skip 'needs the schema'
	recorded | rc-glue --site=S --format=xml >recorded.xml
	xmllint --noout --schema "$CORPUS/glue/glue2.xsd" odd.xml recorded.xml
}

@test "the LDIF loads into slapd, and comes back through ldapsearch with the same figures" {
	PATH+=:/usr/sbin
	command -v slapd && command -v ldapsearch && [ -e /etc/ldap/schema/GLUE20.schema ] || skip 'needs slapd, ldapsearch and glue-schema'
	mkdir db
	{ odd_cluster; recorded | rc-glue --site=S --service-id='urn:a,b+c' --base-dn=o=glue; } >all.ldif
	slapadd -f "$LOAD/slapd.conf" -o value-check=yes -l all.ldif
	uri=ldapi://${PWD//\//%2F}%2Fsocket
	slapd -f "$LOAD/slapd.conf" -h "$uri" -d 0 3>&- &
	echo $! >slapd.pid
	eventually ldapsearch -x -H "$uri" -b o=glue >found.ldif
	try 0 rc-glue --query --format=json found.ldif
	same "$(sort <<<"$out")" "$({ odd_cluster --format=json; recorded | rc-glue --site=S --service-id='urn:a,b+c' --format=json; } |
		rc-glue --query --format=json | sort)"
	same "$(jq -r 'select(.free_slots == 6).queue' <<<"$out")" "$ODD"
}

@test "others' LDIF may be folded, coded, commented and in any case" {
	printf '%s\r\n' 'version: 1' '# a comment that is' ' folded' 'DN: glue2shareid=x,o=GLUE' 'glue2shareId: urn:' ' x' \
		'GLUE2COMPUTINGSHAREMAPPINGQUEUE:: w6k=' 'GLUE2ComputingShareMaxSlo' ' tsPerJob:8' '' \
		'dn: GLUE2ShareID=s' 'objectClass: GLUE2StorageShare' 'GLUE2ShareID: s' '' 'result: 4 Size limit exceeded' >others.ldif
	warns 'shares may be missing' rc-glue --query --format=json others.ldif
	same "$(jq -c '[.id, .queue, .max_slots_per_job, .multicore, .accepts]' <<<"$out")" '["urn:x","é",8,true,null]'
	rejects 'the formats read are LDIF and JSON' rc-glue --query <<<'<?xml version="1.0"?>'
	rejects 'stdin:2: GLUE2ShareID: the value is not base64' rc-glue --query <<<$'dn: a=b\nGLUE2ShareID:: *'
	rejects 'publish the record first' rc-glue --query "$ROOT/man/examples/busy.json"
}

@test "placeholders are unknown, and contradictions are flagged" {
	for value in 444444 999999999 2147483647 4294967295 18446744073709551615 0 UNDEFINEDVALUE:why; do
		same "$(share a "MaxSlotsPerJob: $value" | ask '{"vcpus":8}' '[.max_slots_per_job, .multicore, .accepts, .flags]')" '[[null,null,null,[]]]'
	done
	same "$({
		share a 'RunningJobs: 5' 'UsedSlots: 2'
		share b 'FreeSlots: 4' 'FreeSlotsWithDuration: 2 9:60'
		share c 'MaxSlotsPerJob: 1' 'RunningJobs: 1' 'UsedSlots: 8'
		share d 'FreeSlots: -4'
		share e 'RunningJobs: 1' 'UsedSlots: 8' 'FreeSlots: 9' 'FreeSlotsWithDuration: 2 9:60'
	} | ask '{}' '.flags | length')" '[1,1,1,1,0]'
}

@test "a share accepts a job within its limits, and says why not" {
	{
		share multi 'MappingQueue: m' 'MaxSlotsPerJob: 8' 'MaxWallTime: 60' 'MaxMultiSlotWallTime: 120' 'MaxMainMemory: 16777'
		share single 'MappingQueue: s' 'MaxSlotsPerJob: 1' 'MaxWallTime: 600'
		share closed 'MappingQueue: c' 'MaxSlotsPerJob: 8' 'ServingState: closed'
	} >shares.ldif
	while read -r answers request; do
		same "$request $(ask "$request" .accepts <shares.ldif)" "$request $answers"
	done <<-'END'
		[true,true,false] {}
		[true,false,false] {"vcpus":8,"time":120}
		[false,false,false] {"vcpus":8,"time":121}
		[false,true,false] {"time":61}
		[false,false,false] {"nodes":3,"tasks_per_node":3}
		[true,false,false] {"tasks":2,"ram":"8000MiB"}
		[false,false,false] {"tasks":2,"ram":"8001MiB"}
		[false,true,false] {"partitions":["s"]}
		[null,null,false] {"gpus":1}
	END
	try 1 rc-glue --query --request=<(echo '{"vcpus":9}') shares.ldif
	holds "$out" 'the job needs 9 slots, and MaxSlotsPerJob is 8'
}

@test "a job must fit the nodes themselves, and has room only if they have" {
	jq -n '{nodes: [{names: "a[1-3]", cpus: 16, ram: "64G"}, {names: "b", cpus: 4, ram: "1T"}],
		partitions: [{name: "p", max_nodes: 3, max_time: "1h"}], busy: [{names: "a[2-3]", cpus: 10, ram: "60G"}]}' | rc-glue --site=S >shares.ldif
	while read -r answers request; do
		same "$request $(ask "$request" '.accepts, .room_now' <shares.ldif)" "$request $answers"
	done <<-'END'
		[true,true] {"vcpus":16}
		[false,false] {"vcpus":17}
		[false,false] {"vcpus":8,"ram":"500G"}
		[false,false] {"nodes":4}
		[true,true] {"nodes":3,"vcpus":6}
		[true,false] {"nodes":2,"vcpus":7}
		[true,true] {"nodes":3,"vcpus":6,"ram_per_node":"4G"}
		[true,false] {"nodes":3,"vcpus":6,"ram_per_node":"5G"}
		[false,false] {"nodes":2,"tasks":5,"tasks_per_node":2}
		[false,false] {"nodes":2,"tasks":3,"vcpus":9}
		[true,null] {"exclusive":true}
		[true,true] {"time":"3h","min_time":"1h"}
		[false,false] {"tasks":30,"ram":"60G"}
	END
}

# answers FILTER [OPTION...] <lines of the expected answers and a request: of site.ldif.
answers() {
	local expected request
	while read -r expected request; do
		same "$request $(ask "$request" "$@" <site.ldif)" "$request $expected"
	done
}

@test "GPUs, disk and a share's own nodes decide, and without the environments nothing vouches for them" {
	jq -n '{nodes: [{names: "c[1-4]", cpus: 8, ram: "64G", disk: "100G"}, {names: "g[1-2]", cpus: 8, ram: "64G", disk: 0, gres: {"gpu:a100": 2, "gpu:t4": 1}}],
		partitions: [{name: "one", nodes: "c1"}, {name: "all"}]}' | rc-glue --site=S >site.ldif
	answers .accepts <<-'END'
		[true,true] {"disk":"100G"}
		[false,false] {"disk":"101G"}
		[false,true] {"nodes":2}
		[false,true] {"gpus":6}
		[false,false] {"gpus":7}
		[false,true] {"gpus_per_node":2,"gpu_type":"a100"}
		[false,false] {"gpus_per_node":2,"gpu_type":"t4"}
		[false,false] {"gpus":1,"disk":"1G"}
		[true,true] {"time":"300d"}
	END
	awk -v RS= -v ORS='\n\n' '/GLUE2ComputingShare\n/' site.ldif >shares.ldif
	mv shares.ldif site.ldif
	answers .accepts <<-'END'
		[true,true] {"vcpus":8}
		[null,null] {"ram":"2TiB"}
		[false,null] {"nodes":3}
	END
	share a 'MaxSlotsPerJob: 8' >site.ldif
	answers .accepts <<-'END'
		[null] {"ram":"1G"}
		[null] {"disk":"1G"}
		[null] {"time":"1h"}
	END
}

@test "a mapping policy says who may use a share, and Slurm's own restrictions are in it" {
	jq -n '{nodes: [{names: "n", cpus: 1}], partitions: [{name: "open"}, {name: "root", root_only: true},
		{name: "hidden", hidden: true}, {name: "club", allow_groups: ["g"]}]}' >record
	rc-glue --site=S record >site.ldif
	answers .accepts <<<'[true,false,false,null] {}'
	rc-glue --site=S --rule=VO:a --rule=hidden=VOMS:/b --rule=hidden=VOMS:/c/Role=r --rule=club=ALL --rule=club=DENY:VO:b record >site.ldif
	answers .accepts <<<'[null,false,null,null] {}'
	answers .accepts --vo=a <<<'[true,false,true,true] {}'
	answers .accepts --vo=c <<<'[false,false,null,true] {}'
	answers .accepts --vo=b <<<'[false,false,true,false] {}'
	rc-glue --site=S record | awk -v RS= -v ORS='\n\n' '!/GLUE2MappingPolicy/' >site.ldif
	answers .accepts <<<'[true,null,null,null] {}'
	same "$(rc-glue --site=S --omit=root --omit=club --format=json record | jq -c '[.ComputingShare[].Name]')" '["open","hidden"]'
	rejects 'names no queue' rc-glue --site=S --omit=nosuch record
}

@test "a site's own rules leave the answer open, unless it promises that they refuse nothing" {
	echo '{"config":{"job_submit":["lua"]},"nodes":[{"names":"n","cpus":1}]}' >record
	same "$(rc-glue --site=S record | ask '{}' '.accepts, .reasons[]')" '[null,"the site has rules that are not published: job_submit/lua"]'
	same "$(rc-glue --site=S --no-own-rules record | ask '{}' .accepts)" '[true]'
	same "$(RC_POLICY=$ROOT/man/examples/policy.json rc-glue --site=S "$ROOT/man/examples/cluster.json" | ask '{}' .accepts)" '[null]'
}

@test "figures past their Validity answer nothing, and those of 0.1.0 are read until then" {
	cp "$ROOT/tests/data/saved/glue.ldif" site.ldif
	SOURCE_DATE_EPOCH=3600 answers '.accepts, .room_now' <<<'[true,true] {"vcpus":6}'
	SOURCE_DATE_EPOCH=3600 answers '.accepts, .room_now' <<<'[true,null] {"vcpus":6,"ram":"1G"}'
	SOURCE_DATE_EPOCH=3601 answers '.accepts, .room_now, .free_slots' <<<'[null,null,18] {"vcpus":6}'
	# The record was made at midnight in a zone five hours behind.
	jq '.date = "1970-01-02T00:00:00"' "$ROOT/man/examples/busy.json" >record
	export SOURCE_DATE_EPOCH=$(((24 + 5 + 1) * 3600))
	same "$(TZ=EST5 rc-glue --site=S record | ask '{}' '.accepts, .room_now')" '[true,true,true,true]'
	same "$(TZ=UTC rc-glue --site=S record | ask '{}' '.accepts, .room_now')" '[true,null,true,null]'
}

@test "cores come whole, and only where SelectTypeParameters says so" {
	jq -n '{config: {enforce: ["limits"], select_options: ["CR_CORE_MEMORY"]}, qos: [{name: "normal", per_job: {cpu: 7}}],
		nodes: [{names: "t", cpus: 12, threads: 2}, {names: "n", cpus: 4}]}' >record
	same "$(shares .MaxSlotsPerJob <record)" '[6]'
	same "$(jq '.config.select_options = ["CR_MEMORY", "CR_CORE_DEFAULT_DIST_BLOCK"]' record | shares .MaxSlotsPerJob)" '[7]'
}

@test "a job that needs a more generous QOS than the usual one is not known to be accepted" {
	jq -n '{nodes: [{names: "n", cpus: 64}], qos: [{name: "normal", per_job: {cpu: 4, time: 60}}, {name: "wide", per_job: {cpu: 8}}]}' | rc-glue --site=S >site.ldif
	answers .accepts <<-'END'
		[true] {"vcpus":4,"time":60}
		[null] {"vcpus":5}
		[null] {"time":61}
		[false] {"vcpus":9}
	END
}

@test "a job whose partition is unknown counts in the service, and no slot is free without nodes" {
	printf '%s\n' 'JobId=1 JobName=a UserId=u(1) JobState=PENDING Partition=(null) NumCPUs=2' >jobs.txt
	same "$(recorded jobs.txt | rc-glue --site=S --format=json | jq -c '[.ComputingService[].WaitingJobs, .ComputingShare[].WaitingJobs]')" '[1,0,0]'
	same "$(shares '.FreeSlots, .MaxSlotsPerJob' <<<'{"partitions":[{"name":"a"}],"busy":[]}')" '[null,null]'
}

@test "a job wider than any tree of switches is not known to be accepted" {
	jq -n '{nodes: [{names: "n[1-5]", cpus: 2}], topologies: [{kind: "tree", switches:
		[{name: "a", level: 0, nodes: "n[1-3]"}, {name: "b", level: 0, nodes: "n[4-5]"}]}]}' | rc-glue --site=S >site.ldif
	answers .accepts <<-'END'
		[true] {"nodes":3}
		[null] {"nodes":4}
		[null] {"tasks":7}
	END
}

@test "a leaf switch with none above it is a tree too" {
	jq -n '{nodes: [{names: "n[1-5]", cpus: 2}], partitions: [{name: "p", nodes: "n[4-5]"}], topologies: [{kind: "tree", switches:
		[{name: "top", level: 1, nodes: "n[1-3]"}, {name: "a", level: 0, nodes: "n[1-3]"}, {name: "b", level: 0, nodes: "n[4-5]"}]}]}' |
		rc-glue --site=S >site.ldif
	answers .accepts <<<'[true] {"nodes":2}'
}

@test "where Slurm does not count memory, no job is refused for it, but it may still cost slots" {
	jq -n '{config: {select_options: ["CR_CORE"], max_ram_per_cpu: "8000M"}, nodes: [{names: "n", cpus: 16, ram: "64000M"}]}' | rc-glue --site=S >site.ldif
	answers .accepts <<-'END'
		[true] {"vcpus":12,"ram_per_cpu":"1G"}
		[null] {"vcpus":12,"ram_per_cpu":"6G"}
		[null] {"tasks":9,"ram_per_node":"60G"}
		[true] {"ram_per_node":"60G"}
		[null] {"switches":"1"}
		[null] {"time":"2h","extra":{"sbatch":["--deadline=now+1hour"]}}
		[false] {"time":"1h","min_time":"4h"}
	END
}

@test "in blocks, a job is sure of one block, and of nothing if some node is in none" {
	jq -n '{nodes: [{names: "n[1-5]", cpus: 2}], partitions: [{name: "in", nodes: "n[1-4]"}, {name: "all"}], topologies:
		[{kind: "block", blocks: [{name: "a", nodes: "n[1-2]"}, {name: "b", nodes: "n[3-4]"}]}]}' | rc-glue --site=S >site.ldif
	answers .accepts <<-'END'
		[true,null] {"nodes":2}
		[null,null] {"nodes":3}
	END
}

@test "a yes holds for every user, whatever that user's association and default QOS" {
	jq -n '{nodes: [{names: "n[1-2]", cpus: 64}], qos: [{name: "normal"}, {name: "brief", per_job: {time: 60}}], associations:
		[{account: "a", group: {cpu: 8}}, {account: "a", user: "u"}, {account: "b", user: "v", qos: ["brief"]}]}' >record
	rc-glue --site=S record >site.ldif
	answers .accepts <<-'END'
		[true] {"vcpus":8,"time":60}
		[null] {"vcpus":9}
		[null] {"time":61}
		[null] {"components":[{"vcpus":1},{"vcpus":1}]}
	END
}

# under RECORD <lines of the expected answers, a request without spaces, and a change to the record.
under() {
	local expected request change
	while read -r expected request change; do
		same "$request $change $(jq -n "$1 | ${change:-.}" | rc-glue --site=S | ask "$request" .accepts)" "$request $change $expected"
	done
}

@test "a yes is for those who can run anything in a share by default, and counts their minutes" {
	# 4 CPUs for 25 minutes are 100 CPU-minutes.  A slot in q may be billed 2 + 16 GiB x 0.5 = 10.
	under 'def a: .associations[1]; def u: .associations[2]; def v: .associations[3];
		{nodes: [{names: "n", cpus: 8, ram: "16G"}], qos: [{name: "normal"}],
		partitions: [{name: "p"}, {name: "q", billing: {cpu: "2", mem: "0.5G"}}],
		associations: [{account: "root", user: "root"}, {account: "a"}, {account: "a", user: "u", default: true}, {account: "b", user: "v"}]}' <<-'END'
		[true,true] {"vcpus":4,"time":"25m"} a += {budget: {cpu: 150}, spent: {cpu: 50}}
		[null,null] {"vcpus":4,"time":"26m"} a += {budget: {cpu: 150}, spent: {cpu: 50}}
		[null,null] {"time":60} a.budget.cpu = 150
		[null,null] {} a.running_minutes.cpu = 100
		[true,true] {"vcpus":4,"time":"25m"} a.minutes_per_job.billing = 1000
		[true,null] {"vcpus":4,"time":"26m"} a.minutes_per_job.billing = 1000
		[true,true] {} a += {budget: {cpu: 9}, spent: {cpu: 9}}
		[true,true] {"vcpus":8} u += {per_user: {jobs: 0}, per_job: {cpu: 1}}
		[true,null] {"vcpus":8} u += {per_user: {jobs: 0}, per_job: {cpu: 1}} | .qos += [{name: "x", per_user: {jobs: 1}}] | .partitions[1].qos = "x"
		[null,null] {} (u, v).per_user.jobs = 0
		[true,true] {"vcpus":8} .associations += [{account: "c", user: "u", per_job: {cpu: 1}}]
		[null,true] {"vcpus":8} u += {partition: "p", per_job: {cpu: 1}}
		[null,null] {"partitions":["p","q"]} u.partition = "p"
		[true,true] {"vcpus":8} a.per_job.cpu = 1 | u.per_job.cpu = 8
		[null,null] {"vcpus":8} a.group.cpu = 8 | .qos[0].limit_factor = "0.5"
		[null,null] {"time":"3h","min_time":"1h"} .qos[0].per_job.time = "1h"
		[null,true] {} u.per_job.time = 60 | .partitions[0].default_time = 120
	END
}

@test "a limit counts what a job may be given: the most nodes of its range, and all that is on whole ones" {
	under '{nodes: [{names: "n[1-6]", cpus: 32, ram: "64G", gres: {gpu: 4}}],
		associations: [{account: "a", group: {cpu: 64}}, {account: "a", user: "u", default: true}]}' <<-'END'
		[null] {"nodes":1,"max_nodes":6,"exclusive":true}
		[true] {"nodes":1,"max_nodes":2,"exclusive":true}
		[true] {"nodes":1,"max_nodes":6,"exclusive":true,"use_min_nodes":true}
		[null] {"nodes":1,"max_nodes":6,"tasks_per_node":16}
		[null] {"tasks":33,"exclusive":true} .associations[0].group.cpu = 48
		[null] {"nodes":1,"max_nodes":3,"ram_per_node":"4G"} .associations[0].group.mem = "8G"
		[null] {"gpus":1,"exclusive":true} .associations[0].group["gres/gpu"] = 2
		[null] {"tasks":5,"ram_per_cpu":"2G"} .associations[0].per_node.mem = "8G"
		[null] {"gpus":2} .associations[0].per_node["gres/gpu"] = 1
	END
}

@test "on recorded sites with accounting, jobs that started get a yes, and those that did not get none" {
	local site expected args
	for site in uni centre site; do
		rc-parse "$ROOT/tests/data/jobs/$site"/*.txt 2>/dev/null | rc-glue --site=S --no-own-rules >$site.ldif
	done
	# The partition old is closed, and Slurm passed the job on to norm.
	while read -r site expected args; do
		# shellcheck disable=SC2086 # words
		same "$args $(ask "$(rc-parse --from=sbatch-args -- $args)" '.accepts | select(. != false)' <"$site.ldif")" "$args $expected"
	done <<-'END'
		uni [true] -p cpu -c4 --mem=8G -t 2:00:00
		uni [null] -p cpu -N 1-6 --exclusive
		uni [true] -p gpu --gres=gpu:1
		uni [null] -p gpu -c4
		uni [null] -p gpu -N2 --gpus=7
		centre [true] -p norm -c2
		centre [null] -p old -c2
		site [true] -p gpu -N1 -c2 --mem-per-cpu=1G -t 1-0
	END
}

@test "no job is sure of a reserved node, and only a short one of a node that will be reserved" {
	export SOURCE_DATE_EPOCH=86400 TZ=UTC
	jq -n '{date: "1970-01-02T00:00:00", nodes: [{names: "n[1-3]", cpus: 4}], busy: [], reservations: [{name: "now", active: true, nodes: "n1"},
		{name: "later", nodes: "n2", start: "1970-01-02T02:00:00", end: "1970-01-03T00:00:00"}]}' >record
	same "$(shares '.FreeSlots, .FreeSlotsWithDuration' <record)" '[8,"8:7200 4"]'
	rc-glue --site=S record >site.ldif
	answers '.accepts, .room_now' <<-'END'
		[true,true] {"nodes":2,"time":"2h"}
		[null,null] {"nodes":2,"time":"121m"}
		[null,null] {"nodes":2}
		[null,false] {"nodes":3,"time":60}
		[true,null] {"time":"3h"}
	END
	SOURCE_DATE_EPOCH=86460 answers .accepts <<<'[null] {"nodes":2,"time":"2h"}'
}

# The numbers are the most that Slurm 24.11 and 26.05 then gave one job.
@test "free slots are exact under caps and reserved cores, or else left out" {
	while read -r expected change; do
		same "$change $(jq -n 'def other: .busy = [{names: "n", cpus: 4}] | .jobs = [{partitions: ["q"], state: "running", cpus: 4}];
			def own: .busy = [{names: "n", cpus: 2}] | .jobs = [{partitions: ["p"], state: "running", cpus: 2}];
			def cores: .reservations = [{name: "r", active: true, nodes: "n", cores: [{nodes: "n", cores: "0-1,4"}]}];
			{config: {version: "26.05.1"}, nodes: [{names: "n", cpus: 16, sockets: 2, threads: 2}],
			partitions: [{name: "p"}], busy: [], jobs: []} | '"$change" | shares '.MaxSlotsPerJob, .FreeSlots')" "$change $expected"
	done <<-'END'
		[6,6] other | .partitions[0].max_cpus_per_node = 6
		[6,null] other | .partitions[0].max_cpus_per_node = 6 | .config.version = "24.11.5"
		[6,4] own | .partitions[0].max_cpus_per_node = 6 | .config.version = "24.11.5"
		[4,4] .partitions[0].max_cpus_per_socket = 3
		[8,null] own | .partitions[0].max_cpus_per_socket = 4
		[16,10] cores
		[16,null] cores | own
		[16,null] own | .busy = []
	END
}

@test "a refusal for the nodes' size says what the job needs of one" {
	rc-glue --site=S "$ROOT/man/examples/busy.json" >site.ldif
	same "$(ask '{"ram":"100GB"}' .reasons <site.ldif | jq -r '.[0][]')" \
		'the job needs 1 node with 1 slot and 100000 MB of memory, but the share has 0'
}

@test "a share without GPUs says so, and an unknown is not called a refusal" {
	rc-glue --site=S "$ROOT/man/examples/busy.json" >site.ldif
	try 1 rc-glue --query --request=<(echo '{"gpus":5}') site.ldif
	holds "$out" 'the job needs 5 GPUs, but the share has none'
	same "$err" 'rc-glue: refused: no share accepts the job'
	try 1 rc-glue --query --request=<(echo '{"qos":"a"}') site.ldif
	same "$err" 'rc-glue: it is unknown whether any share accepts the job'
}

@test "a rule that is a bare name gets a warning" {
	warns 'write VO:atlas' rc-glue --site=S --rule=atlas "$ROOT/man/examples/busy.json"
	warns 'write VO:cms' rc-glue --site=S --rule=short=DENY:cms "$ROOT/man/examples/busy.json"
	try 0 rc-glue --site=S --rule=ALL --rule=short=DENY:VO:cms "$ROOT/man/examples/busy.json"
	same "$err" ''
}

@test "with --profile, a site that has no cluster publishes its pool" {
	echo '{"config":{"system":"htcondor"},"nodes":[{"names":"n","cpus":3}]}' >pool.json
	echo '{"pool":"pool.json"}' >profile.json
	[ ! -e /etc/rc-tools/cluster.json ] || skip 'this machine has a cluster'
	try 0 env -u RC_CLUSTER -u RC_POOL rc-glue --site=S --profile=profile.json </dev/null
	holds "$out" 'MaxSlotsPerJob: 3'
}
