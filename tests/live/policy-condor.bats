#!/usr/bin/env bats
# lab: condor-lab pools/site
# shellcheck disable=SC2154 # helper.bash sets out and err
load ../helper
load pools/pool

POLICY=$ROOT/tests/live/pools/site/policy.json

# enforce POLICY [OPTION...]: replaces the pool's policy, for the daemons that are then reconfigured.
enforce() {
	rc-policy --emit=condor "$@" >/lab/files/policy.conf 2>/dev/null
}

# Reads a table for probe, with columns split by | and @NODE to ask for a node.
table() {
	sed -E 's/ *\| */\t/g; s/@([a-z]+)/requirements=Machine=="\1.lab.test"/' >table
}

# agree POLICY USER REQUEST: the schedd and the filter decide alike, and in the same words.
# Leaves the decision in $admitted.
agree() {
	local ours theirs=
	ours=$(or_no rc-policy --policy="$1" --user="$2" <<<"$3" 2>/dev/null | jq -r '.refused // ""')
	admitted=true
	rc-to-classad --executable=/bin/true <<<"$3" 2>/dev/null | lab-as "$2" condor_submit -terse hold=true >said 2>&1 ||
		admitted=false theirs=$(sed -n 's/^ERROR: \(no class\)/\1/p' said)
	# HTCondor gives a job that names no memory or disk a default amount of it.
	jq -e 'keys | any(startswith("ram"))' <<<"$3" >/dev/null || theirs=$(sed -E 's/ram [0-9]+ MiB is not/ram 0 MiB is not/g' <<<"$theirs")
	[[ $3 == *'"disk"'* ]] || theirs=$(sed -E 's/disk [0-9]+ MiB is not/disk 0 MiB is not/g' <<<"$theirs")
	[[ $ours ]] && ours="false: $ours" || ours='true: '
	same "$admitted: $theirs" "$ours" || fail "$2: $3" "$(<"$1")" "$(<said)"
}

@test "nodes enforce every resource, beside the site's own START in each of its spellings" {
	table <<-'END'
		odd-limit      | bob   | request_memory=1000;@short                  | -                           | ran short 1 1000
		rounded        | bob   | request_memory=800;@short                   | -                           | ran short 1 896
		just-above     | alice | request_memory=1001;@full                   | -                           | ran full 1 1024
		not-above      | alice | request_memory=999;@full                    | -                           | idle
		edited-ram     | bob   | request_memory=1;@short                     | RequestMemory 1001          | idle
		hidden-ram     | bob   | request_memory=1;+_condor_RequestMemory=9000 | -                          | rejected
		edited-hidden  | bob   | request_memory=1;@short                     | _condor_RequestMemory 9000  | idle
		disk-and-time  | bob   | request_disk=10M;allowed_execute_duration=3600;@short | -                 | ran short 1 128
		edited-disk    | bob   | @short                                      | RequestDisk 10241           | idle
		edited-time    | bob   | @short                                      | AllowedExecuteDuration 3601 | idle
		shed-time      | bob   | @short                                      | AllowedExecuteDuration 0    | idle
		gpus           | alice | request_memory=3000;request_gpus=2          | -                           | ran full 1 3000
		edited-gpus    | alice | request_memory=3000;request_gpus=2          | RequestGPUs 3               | idle
		outsider       | bob   | request_memory=1;@full                      | RequestMemory 2000          | idle
		in-no-class    | bob   | request_memory=1;@free                      | RequestMemory 8192          | ran free 1 8192
		late-memory    | bob   | request_memory=TARGET.TotalCpus*32;@short | -                         | ran short 1 512
		late-and-above | alice | request_memory=TARGET.TotalCpus*128;request_gpus=1 | -                | ran full 1 2048
		late-and-over  | bob   | request_memory=TARGET.TotalCpus*64;@short | -                         | idle
		site-start     | bob   | +Unwelcome=true                             | -                           | idle
	END
	probe table
}

@test "a job that states no time gets its class's, unless a class takes it without" {
	same "$(condor_q "$(submit bob 'hold=true;request_memory=1')" -af AllowedExecuteDuration)" 3600
	same "$(condor_q "$(submit alice 'hold=true;request_memory=2000')" -af AllowedExecuteDuration)" undefined
	same "$(condor_q "$(submit bob 'hold=true;universe=scheduler')" -af AllowedExecuteDuration)" undefined
}

@test "the pool's ads show whether every machine runs the policy, and which of its nodes are missing" {
	condor_status -long >ads
	refuses 'classes[0].nodes: not in the pool: free.elsewhere.test' rc-policy --check --slots=ads "$POLICY"
	lacks "$err" 'in force'
	jq '.classes[0].max.gpus = 1' "$POLICY" >newer.json
	refuses 'another policy is in force: free.lab.test, full.lab.test, short.lab.test' rc-policy --check --slots=ads newer.json
}

@test "the site's submit requirement stays, and jobs that need no node are exempt" {
	try 1 submit bob '+Banned=true'
	holds "$err" "the site's own reason"
	submit bob 'universe=local;hold=true;request_memory=1TB'
	submit bob 'universe=scheduler;hold=true;request_memory=1TB'
	try 1 submit bob 'universe=vm;vm_type=kvm;vm_disk=a:b:w;should_transfer_files=no;vm_memory=1001;request_memory=1'
	holds "$err" 'ram 1001 MiB is over'
}

@test "odd names stay text, and empty lists admit nobody" {
	for user in alice=true bob=false carol=false; do
		agree "$POLICY" "${user%=*}" '{"ram":"2G"}'
		same "$admitted" "${user#*=}"
	done
	holds "$(<said)" "#1, d'été: ram 2048 MiB is over the limit of 1000 MiB; b) @=x: only for nobody or l'équipe #1, (b);"
}

@test "reading the file twice changes no value" {
	for option in --time-attribute=Hours:h --map-file=/a/map; do
		sed 's/#1, (b)/b/' "$POLICY" | enforce "$option"
		cat /lab/etc/short.conf >once
		cat once /lab/files/policy.conf >twice
		diff <(CONDOR_CONFIG=once condor_config_val -expand -dump | grep -vE '^(#|P?PID|PERIODIC_CHECKPOINT)') \
			<(CONDOR_CONFIG=twice condor_config_val -expand -dump | grep -vE '^(#|P?PID|PERIODIC_CHECKPOINT)')
	done
}

# A group of 5000 with alice last.  The names before hers would let in bob and carol as patterns.
large_policy() {
	jq -n '{groups: {"a b": ["bob"], "l\u0027été #1": ([range(4995) | "user\(.)"] + ["b.b", "/carol/", "Bob", "bob,carol", "alice"]),
			"a": ["alice"], "L\u0027été #1": ["carol"]},
		classes: [{name: "all", nodes: ["short", "free"], max: {ram: "1GiB", time: "2h"}},
			{name: "few", nodes: ["full"], groups: ["l\u0027été #1"]}]}' >policy.json
}

@test "a group of 5000 works as a list, and from a map file, as does a site's time attribute" {
	large_policy
	rc-policy --emit=map policy.json >/lab/files/groups.map
	table <<-'END'
		member   | alice | request_memory=2048 | -                  | ran full 1 2048
		bob      | bob   | request_memory=2048 | -                  | rejected
		carol    | carol | request_memory=2048 | -                  | rejected
		edited   | bob   | request_memory=1    | RequestMemory 2048 | idle
		in-time  | bob   | +Hours=2;@short     | -                  | ran short 1 128
		too-long | bob   | +Hours=3            | -                  | rejected
		longer   | carol | +Hours=2            | Hours 2.5          | idle
	END
	for map in '' --map-file=/lab/files/groups.map; do
		enforce policy.json --time-attribute=Hours:h ${map:+"$map"}
		reconfigure schedd negotiator startd
		probe table
		condor_rm -all >/dev/null
	done
}

# verdict USER 'LINE;...' [OPTION...]: what rc-rank says of the dry run, on the pool in the file ads.
verdict() {
	printf '%s\n' executable=/bin/true "${2//;/$'\n'}" queue | lab-as "$1" condor_submit -dry-run - -file - >job
	or_no rc-rank --check --job=job --user="$1" --format=json "${@:3}" ads | jq -r '[.verdict, .suggestion[]?] | join(": ")'
}

# bats test_tags=slow
@test "a default time in a site's unit is within its class, and rc-rank foresees it" {
	enforce --time-attribute=Hours:h <<<'{"classes": [{"name": "a", "max": {"ram": "1000MiB", "time": "100m"}}]}'
	echo 'STARTD_ATTRS = Unwelcome' >>/lab/files/policy.conf
	reconfigure schedd negotiator startd
	condor_status -long >ads
	condor_config_val -schedd -dump >schedd.conf
	for config in '' --config=schedd.conf; do
		same "$(verdict bob request_memory=1 ${config:+"$config"})" starts
		same "$(verdict bob request_memory=2000 ${config:+"$config"})" 'impossible: request_memory = 1000M'
		same "$(verdict bob +Hours=2 ${config:+"$config"})" 'impossible: +Hours = 1.666666666666667'
	done
	table <<-'END'
		untimed   | bob | request_memory=1000;@short      | - | ran short 1 1000
		suggested | bob | +Hours=1.666666666666667;@short | - | ran short 1 128
	END
	probe table
}

@test "a job whose memory only a slot knows gets the shortest time, as does one that was queued before" {
	early=$(submit bob 'hold=true;request_memory=1')
	condor_qedit "$early" AllowedExecuteDuration undefined
	enforce <<<'{"classes": [{"name": "a", "max": {"ram": "4GiB", "time": "48h"}}, {"name": "b", "above": {"ram": "4GiB"}, "max": {"time": "2h"}}]}'
	reconfigure schedd
	same "$(condor_q "$(submit bob 'hold=true;request_memory=TARGET.TotalMemory/4')" -af AllowedExecuteDuration)" 7200
	same "$(condor_q "$(submit bob 'hold=true;request_memory=1')" -af AllowedExecuteDuration)" 172800
	sed -n 's/^# *\(condor_qedit \)/\1/p' /lab/files/policy.conf | sh
	gives 7200 condor_q "$early" -af AllowedExecuteDuration
}

@test "classes name accounts, Unix groups and patterns, and bound memory per CPU" {
	echo '{"classes": [{"name": "a", "nodes": ["F?LL*"], "accounts": ["Lab"], "max": {"ram_per_cpu": "1000MiB", "nodes": 1}},
		{"name": "b", "nodes": ["s*.lab.test", "fre?"], "unix_groups": ["carol"]}]}' >policy.json
	enforce policy.json
	reconfigure schedd negotiator startd
	table <<-'END'
		account   | bob   | accounting_group=lab;request_cpus=2;request_memory=2000 | - | ran full 2 2000
		too-much  | bob   | accounting_group=lab;request_cpus=2;request_memory=2001 | - | rejected
		none      | bob   | request_memory=1                                        | - | rejected
		elsewhere | bob   | accounting_group=lab;request_memory=1;@short            | - | idle
		member    | carol | request_memory=4096;@short                              | - | ran short 1 4096
	END
	probe table
}

@test "a slot's START is no larger for 10,000 nodes than for one" {
	for nodes in '"short"' '"node[1-9999].lab.test", "short"'; do
		enforce <<<"{\"classes\": [{\"name\": \"a\", \"nodes\": [$nodes], \"max\": {\"vcpus\": 1}}, {\"name\": \"b\", \"nodes\": [\"full\"]}]}"
		reconfigure startd
		condor_status -af:r Start | sed 's/rc-policy [0-9a-f]*//' >"start.${#nodes}"
	done
	cmp start.*
	same "$(sort -u start.7 | wc -l)" 3
}

@test "on seeded policies the schedd, the filter and arithmetic agree" {
	jq -nc --argjson seed "${RC_SEED:-1}" --argjson policies "${RC_POLICIES:-3}" --argjson requests 8 \
		-f "$ROOT/tests/cmd/rc-policy/policy.jq" >drawn
	[ -s drawn ]
	while read -r line <&4; do
		jq .policy <<<"$line" >policy.json
		enforce policy.json
		reconfigure schedd
		while read -r user expected request <&5; do
			agree policy.json "$user" "$request"
			same "$admitted" "$expected"
		done 5< <(jq -r '.cases[] | "\(.user) \(.admitted) \(.request)"' <<<"$line")
	done 4<drawn
}
