#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Cluster records that lack a part, and those so large that only a part is read.
load ../helper

UNI=$ROOT/tests/data/jobs/uni

@test "without any one part, no job that started is called impossible" {
	rc-parse "$UNI"/*.txt >whole.json
	awk -F'\t' '$2 == "alice" && $3 == "started" && $7 ~ /mem|qos/ { print $7 }' "$UNI/cases.tsv" |
		while read -r words; do eval "args $words --wrap=true"; done >started.json 2>/dev/null
	for part in config nodes partitions qos associations licenses reservations topologies; do
		jq -c "del(.$part)" whole.json >c.json
		try 0 rc-check-hetjob --cluster=c.json --user=alice --format=json started.json
	done
}

@test "a proof stands without a part unless that part could overturn it, whatever its words" {
	rc-parse "$UNI"/*.txt >whole.json
	while read -r part verdict words; do
		jq -c "del(.$part)" whole.json >c.json
		read -ra words <<<"$words"
		args "${words[@]}" | or_no rc-check-hetjob --cluster=c.json --user=alice --format=json >said 2>/dev/null
		same "$part ${words[*]} $(jq -r .verdict said)" "$part ${words[*]} $verdict"
	done <<-'END'
		qos unknown -p debug -t 60
		qos unknown -p debug,cpu -t 5000
		qos impossible -t 5000 -N7
		qos impossible --array=1-5000
		qos impossible -N6 : -N1
		config unknown --mem=2T
		config unknown -c2 : --mem-per-cpu=2T
		config impossible -p memory
		config impossible -N6 : -N1
	END
}

@test "without any one part, no other figure is published" {
	figures() { rc-glue --site=S | awk '/^dn:/ { dn = $2 } /^GLUE2ComputingShare(Max|Default|Free|Used|Total)/ { print dn, $0 }' | sort; }
	rc-parse "$UNI"/*.txt >whole.json
	figures <whole.json >all
	for part in config qos associations busy reservations; do
		echo "$part"
		gives '' comm -13 all <(jq -c "del(.$part)" whole.json | figures)
	done
	rejects "lacks the cluster's partitions" rc-glue --site=S <(jq -c 'del(.partitions)' whole.json)
}

@test "a dump that is cut among its associations refuses nobody" {
	sed '/UserName=alice(61001) Partition/,$d' "$UNI/assoc_mgr.txt" >cut.txt
	warns 'is the text cut off' rc-parse "$UNI"/{config,nodes,partitions}.txt cut.txt
	echo "$out" >c.json
	try 0 rc-check-hetjob --cluster=c.json --user=alice <<<'{"vcpus":1}'
}

@test "a comment that begins like a job is no job" {
	sed '/^JobId=2 /,$d' "$ROOT/tests/data/load/jobs.txt" >one.txt
	sed 's/^JobId=77 y/\nJobId=9 JobName=x/' one.txt >commented.txt
	grep -q JobId=9 commented.txt
	gives "$(rc-parse one.txt)" rc-parse commented.txt
}

# The record on one line is long enough to be shelved, and the indented one is read whole.
@test "a user gets the same verdicts from a few associations as from all" {
	jq -nc '{nodes: [{names: "n1", cpus: 1000}], associations: ([{account: "root"}] +
		[range(400) | {account: "a\(.)", parent: (if . < 20 then "root" else "a\(. % 20)" end), group: {cpu: (600 - . % 37)}}] +
		[range(2000) | {account: "a\(. % 400)", user: "u\(.)", per_job: {cpu: (560 + . % 41)}}] +
		[{user: "keys", account: "a21"}, {account: "a22", user: "AD\\x,{"}, {account: "a23", qos: ["},{"], user: "last"}])}' >line.json
	(($(wc -c <line.json) > 100000))
	jq . line.json >indented.json
	seq -f '{"vcpus":%.0f}' 555 5 605 >jobs.json
	for user in u0 U777 u1999 keys 'AD\x,{' last nobody; do
		try 1 rc-check-hetjob --cluster=indented.json --user="$user" --format=json jobs.json || [[ $user == nobody ]]
		same "$(or_no rc-check-hetjob --cluster=line.json --user="$user" --format=json jobs.json 2>/dev/null)" "$out"
	done
	gives "$(rc-parse indented.json)" rc-parse line.json
	sed 's/"user":"u5",/&"size":1,/' line.json >bad.json
	rejects 'associations.size: unknown field' rc-check-hetjob --cluster=bad.json --user=u5 jobs.json
	rejects 'associations.size: unknown field' rc-parse bad.json
}

@test "a policy knows a user's default account, and its MaxWall, from a long record" {
	{
		printf '%s\n' 'Account|User|ParentName|MaxWall' 'root|||' 'paid||root|00:20:00'
		seq -f 'paid|u%.0f||' 5000
	} >table.txt
	rc-parse "$UNI"/{config,nodes,partitions}.txt table.txt 2>/dev/null |
		jq -c '(.associations[] | select(.user)).default = true' >c.json
	(($(wc -c <c.json) > 100000))
	echo '{"classes":[{"name":"c","accounts":["paid"],"max":{"time":"30m"}}]}' >policy.json
	warns 'the job gets --time=20' rc-policy --policy=policy.json --cluster=c.json --user=u7 <<<'{"vcpus":1}'
	gives "$(rc-policy --emit=slurm --cluster=<(jq . c.json) policy.json)" rc-policy --emit=slurm --cluster=c.json policy.json
}

# bats test_tags=slow
@test "100,000 associations are recorded, and read back" {
	awk 'BEGIN { print "Account|User|ParentName|QOS|MaxJobs|MaxTRES|MaxSubmit|MaxWall"; print "root|||||||"
		for (a = 0; a < 10000; a++) {
			print "project" a "||root|||||"
			for (u = 0; u < 9; u++) print "project" a "|user" a * 9 + u "||normal,long|10|cpu=" 10 + u ",mem=100G|500|2-00:00:00"
		} }' >table.txt
	rc-parse "$UNI"/{config,nodes,partitions,sacctmgr-qos,sacctmgr-factors}.txt table.txt >c.json
	rc-parse c.json | cmp - c.json
	try 0 rc-check-hetjob --cluster=c.json --user=user89999 <<<'{"vcpus":18}'
	try 1 rc-check-hetjob --cluster=c.json --user=user89999 <<<'{"vcpus":20}'
}
