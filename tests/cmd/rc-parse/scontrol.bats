#!/usr/bin/env bats
# Dumps of Slurm 26.05.  What is expected is what slurm.conf, topology.yaml and setup.sh there say.
# shellcheck disable=SC2154 # try sets out and err
load ../../helper

PARTS=$ROOT/tests/data/parts

# shows FILTER EXPECTED: of the record of all the dumps.
shows() {
	[[ -e all.json ]] || rc-parse "$PARTS"/*.txt >all.json
	same "$(jq -c "$1" all.json)" "$2"
}

@test "the record reads back as it was written, from dumps in one stream or in many files" {
	rc-parse "$PARTS"/*.txt >all.json
	same "$(rc-parse all.json)" "$(<all.json)"
	same_json "$(cat "$PARTS"/*.txt | sed 's/^/\t/; s/$/\r/' | rc-parse)" "$(<all.json)"
}

@test "configuration, nodes, partitions and pools" {
	shows '.config | [.max_array_size, .jobs_specialize, .priority_flags, .priority_weights, .priority_tres]' \
		'[11,true,["MAX_TRES"],{"qos":5000},{"cpu":"1000","mem":"2.5G"}]'
	shows '.nodes[0] | [.cpus, .cores, .spec_cpus, .ram, .spec_ram]' "[14,4,2,$((7000 * MiB)),$((1000 * MiB))]"
	shows '.nodes[1] | [.threads, .hardware_threads, .unconsumed, [.bindings[][]]]' \
		'[null,2,["bw"],["gpu:p100",2,"0-1","gpu:v100",1,"1"]]'
	shows '.partitions[0] | [.billing, .oversubscribe, .max_cpus_per_socket, .priority_factor]' \
		'[{"cpu":"1.0","mem":"0.25G"},"FORCE:2",6,7]'
	shows '[.partitions[] | with_entries(select(.value == true)) | keys | join(" ")]' \
		'["default","exclusive","exclusive exclusive_topology hidden needs_reservation root_only","exclusive_user"]'
	shows '.pools[0].allow_users' '["alice","bob"]'
}

@test "a node that is reserved, planned or under maintenance is not down" {
	for state in RESERVED:true MAINTENANCE+RESERVED:true PLANNED:null; do
		sed "s/State=IDLE/&+${state%:*}/; /^ *Partitions=/a\\   ReservationName=r" "$PARTS/nodes.txt" >nodes
		same "$(rc-parse nodes | jq -c '[.nodes[0] | .down, .reserved] + [.reservations]')" "[null,${state#*:},null]"
	done
}

@test "reservations, which may be none or not known" {
	shows '.reservations[0] | [.cores, .licenses, .users, .active]' \
		'[[{"nodes":"c1","cores":"0,4"}],{"matlab":2,"ansys":1},["-carol"],true]'
	shows '.reservations[2] | [.nodes, .accounts, .qos, .allow_partitions, .users, .active]' \
		'["c[2-3]",["lab"],["dear"],["main"],null,null]'
	TZ=EST5EDT rc-parse "$PARTS"/{config,reservations}.txt >all.json
	shows '[.date, .reservations[2].end]' '["2026-12-29T15:29:03","2026-12-30T16:29:03"]'
	same "$(rc-parse <<<'No reservations in the system' | jq -c .reservations)" '[]'
	try 2 rc-parse <(head -n 3 "$PARTS/reservations.txt")
	holds "$err" 'cut off'
	try 2 rc-parse <(sed 's/StartTime=[^ ]*/StartTime=Tomorr 15:29/' "$PARTS/reservations.txt")
	holds "$err" SLURM_TIME_FORMAT
}

@test "topoconf gives each topology as show topology does" {
	shows '[.topologies[] | [.name, .kind, .default]]' \
		'[["racks","block",true],["fabric","tree",null],["plain","flat",null],["loose","block",null]]'
	for pair in racks:topology.txt fabric:fabric.topology loose:loose.topology; do
		same_json "$(rc-parse "$PARTS/topoconf.txt" | jq -c ".topologies[] | select(.name == \"${pair%:*}\") | del(.name, .default)")" \
			"$(rc-parse "$PARTS/${pair#*:}" | jq -c '.topologies[] | del(.default)')"
	done
	sed '/^ *Partitions=/a\   Topology=fabric:s1' "$PARTS/nodes.txt" >joined
	same "$(rc-parse joined "$PARTS/topoconf.txt" | jq -c '.topologies[1]')" '{"name":"fabric","kind":"tree"}'
}

@test "topologies that are cut off, mixed or circular are errors" {
	try 2 rc-parse <(head -n 12 "$PARTS/topoconf.txt")
	holds "$err" 'cut off'
	try 2 rc-parse "$PARTS"/{fabric,loose}.topology
	holds "$err" 'second topology'
	try 2 rc-parse <(sed 's/children: s.*/children: top/' "$PARTS/topoconf.txt")
	holds "$err" 'levels down'
}

@test "only the Unix groups that are named are kept, with the users whose primary group they are" {
	shows '[.groups[] | [.name, .members, .with_primary]]' \
		'[["dave",["dave"],true],["staff",["alice","bob"],true],["students",["carol"],true]]'
	{ echo 'staff:*:7:ann' && echo "alias:x:7:ann,$(seq -s , -f u%g 5000)"; } >many
	same "$(rc-parse many "$PARTS/partitions.txt" | rc-parse | jq -c '.groups[] | [.name, (.members | length), .with_primary]')" \
		'["staff",5001,null]'
}

@test "limits on minutes, and what is spent" {
	shows '.qos[1] | [.priority, .usage_factor, .limit_factor, .minutes_per_job, .budget, .running_minutes_per_user, .running_minutes_per_account]' \
		'[10,"2.5","0.5",{"cpu":30},{"time":5400},{"cpu":60},{"cpu":90}]'
	shows '.associations[2] | [.priority, .budget, .running_minutes]' \
		"[3,{\"cpu\":1000,\"mem\":$((2 * GiB)),\"time\":36000},{\"cpu\":500}]"
	sed 's/cpu=1000(0),mem=2048/cpu=1000(250),mem=100000000000000/; s/600(0.00)/600(1.50)/' "$PARTS/assoc_mgr.txt" | rc-parse >all.json
	shows '.associations[2] | [.spent, .usage_limits]' '[{"cpu":250,"time":90},true]'
}

@test "a record's dates, weights and numbers of cores are checked" {
	for bad in '"date":"2026-02-30T00:00:00"' '"partitions":[{"name":"p","billing":{"cpu":"-1"}}]' \
		'"nodes":[{"names":"n","cpus":1,"spec_cpu_ids":"3-1"}]' '"qos":[{"name":"q","usage_factor":"x"}]'; do
		try 2 rc-parse <<<"{\"cluster\":\"c\",$bad}"
		holds "$err" ' is not a'
	done
	holds "$(rc-parse <<<'{"partitions":[{"name":"p","billing":{"CPU":0.05}}]}')" '{"cpu":"0.05"}'
}

@test "a partition, a QOS or an account may be called none or unlimited" {
	for name in none unlimited infinite; do
		printf '%s\n' "PartitionName=$name AllowAccounts=$name QoS=$name DefaultTime=NONE State=UP MaxMemPerNode=UNLIMITED" \
			'Name|MaxWall' "$name|" 'Account|User|Partition|QOS' "$name|ann|$name|$name" >dump
		same "$(rc-parse dump 2>/dev/null | jq -c '[(.partitions[] | .name, .qos, .allow_accounts[]), .qos[].name,
			(.associations[] | .account, .partition, .qos[])] | [length, unique[]]')" "[7,\"$name\"]"
	done
}
