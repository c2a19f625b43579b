#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and the units
# slurm.conf and the files beside it, against what slurmctld made of them.
# shellcheck disable=SC2154 # the helper sets out, MiB and GiB
load ../../helper

DATA=$ROOT/tests/data

# What a file can say.  The lab adds its own SchedulerParameters, and ExclusiveTopo depends on the version.
stated() {
	jq -c 'del(.date, .busy, .config.version, .config.scheduler_options, (.nodes[] | .arch, .os), .partitions[].unmodelled)
		| del(.partitions[] | select(.exclusive_topology).exclusive) | .nodes |= sort_by(.names)
		| walk(if type == "array" and (.[0] | type) == "string" then sort else . end)'
}

conf() {
	printf '%s\n' ClusterName=c "$@" >slurm.conf
}

shows() {
	same "$(rc-parse slurm.conf | jq -c "$1")" "$2"
}

verdict() {
	rc-parse slurm.conf >cluster.json
	args "$@" | or_no rc-check-hetjob --cluster=cluster.json --format=json 2>/dev/null | jq -r .verdict
}

@test "a partition that takes whole blocks gives whole nodes only since 26.05" {
	whole() {
		rc-parse "$DATA/forms/$1/installed.txt" | jq -c '.partitions[] | select(.exclusive_topology).exclusive'
	}
	gives null whole 24.11
	gives true whole 26.05
}

@test "slurm.conf gives the record that slurmctld shows" {
	for version in 24.11 26.05; do
		same_json "$(rc-parse "$DATA"/forms/slurm.conf | stated)" "$(rc-parse "$DATA/forms/$version/installed.txt" | stated)"
	done
	for site in shapes small mixed-26.05; do
		same_json "$(rc-parse "$DATA/jobs/$site/slurm.conf" | stated)" \
			"$(rc-parse "$DATA/jobs/$site"/{config,nodes,partitions,licenses}.txt | stated)"
	done
}

@test "the files may be named in any order, and count over those beside slurm.conf" {
	rc-parse "$DATA"/forms/slurm.conf >whole
	gives "$(<whole)" rc-parse "$DATA"/forms/{topology.conf,gres.conf} - <"$DATA"/forms/slurm.conf
	echo 'SwitchName=one Nodes=a[1-2],b1,g[1-2]' >new
	same "$(rc-parse new "$DATA"/forms/slurm.conf | jq -c '[.topologies[].switches[].name]')" '["one"]'
	rejects 'needs its slurm.conf' rc-parse new
	rejects 'give one or the other' rc-parse "$DATA"/forms/{slurm.conf,24.11/shown.txt}
}

@test "scontrol's configuration adds the version, and no setting" {
	conf NodeName=n
	same "$(rc-parse slurm.conf "$DATA"/forms/26.05/config.txt | jq -c '.config | [.version, .ram_per_cpu, .topology, .enforce_part_limits, .priority_weights]')" \
		'["26.05.5",null,null,null,null]'
}

@test "Include follows paths from the including file, and %c" {
	mkdir c
	conf 'include %c/nodes.conf' 'PartitionName=p Nodes=ALL'
	printf 'NodeName=DEFAULT CPUs=4\r\nInclude more.conf\r\n' >c/nodes.conf
	echo 'nodename = n[1-3] realmemory=2k' >c/more.conf
	shows '.nodes[] | [.names, .cpus, .sockets, .ram]' "[\"n[1-3]\",4,4,$((2 * GiB))]"
	echo 'Include nodes.conf' >c/more.conf
	rejects 'more than 16 deep' rc-parse slurm.conf
	rm c/more.conf
	rejects 'c/more.conf: No such file' rc-parse slurm.conf
}

@test "topology.yaml gives its topologies, the default first" {
	conf 'NodeName=n[1-4]' 'PartitionName=p Nodes=ALL Topology=racks'
	cat >topology.yaml <<-'END'
		- topology: racks
		  block: {block_sizes: [2], blocks: [{block: b1, nodes: "n[1-2]"}, {block: b2, nodes: "n[3-4]"}]}
		- topology: plain
		  cluster_default: true
		  flat: true
	END
	shows '[.topologies[] | [.name, .kind, .default, (.blocks | length)]]' '[["plain","flat",true,0],["racks","block",null,2]]'
}

@test "what the files cannot say proves nothing" {
	nodes=('NodeName=n CPUs=4 RealMemory=9000 Gres=gpu:2' 'PartitionName=p Nodes=n Default=YES MaxTime=10')
	conf GresTypes=gpu "${nodes[@]}"
	echo AutoDetect=nvml >gres.conf
	gives starts verdict -t 5
	gives unknown verdict -t 5 --gpus=1
	gives impossible verdict -t 5 --gpus=3
	gives impossible verdict -t 20
	gives impossible verdict -L cad@db
	conf AccountingStorageType=accounting_storage/slurmdbd AccountingStorageEnforce=safe "${nodes[@]}"
	gives unknown verdict -t 20
	gives unknown verdict -L cad@db
	conf MaxNodeCount=9 "${nodes[@]}"
	gives unknown verdict -N 2
}

@test "a mistake is an error that names its line" {
	while IFS='|' read -r line message; do
		conf NodeName=n1 "$line"
		rejects "slurm.conf:3: $message" rc-parse slurm.conf
	done <<-'END'
		NodeName=n2 RealMemroy=9|RealMemroy: Slurm knows no such key
		NodeName=n2 RealMemory=64G|RealMemory: "64G" is not a number
		NodeName=n[1-2]|node "n1" is defined twice
		NodeName=n2 Sockets=999 CoresPerSocket=999|a node has at most 65535 CPUs
		NodeName=n2 CPUs=4 CpuSpecList=4|CPUSpecList: "4" is not a list of numbers below 4
		NodeName=m[1-100001]|a list has more than 100000 nodes
		PartitionName=p Nodes=n[1-2]|Nodes: no NodeName line defines "n2"
		PartitionName=p MaxTime=2d|MaxTime: "2d" is not a time
		PartitionName=p Hidden=maybe|Hidden: "maybe" is neither YES nor NO
		SelectTypeParameters=CR_Core_Memroy|SelectTypeParameters: Slurm does not know
		NodeName="n2 CPUs=4"|NodeName: "n2 CPUs=4" is more than a name
		DownNodes=n9|no NodeName line defines "n9"
		DefMemPerCore=2000|DefMemPerCore: Slurm knows no such key
		RealMemory=2000|RealMemory: Slurm knows no such key
		SlurmUser=slurm MaxArraySise=9|MaxArraySise: Slurm knows no such key
		Include nodes.conf|cannot include nodes.conf: No such file
		DownNodes=n1 State=dwn|State: "DWN" is not a state
		NodeName=n2 State=UP|State: "UP" is not a state
		MaxJobCount 5|expected Key=Value
	END
}

@test "a number of CPUs that Slurm would replace is replaced, with a warning" {
	conf 'NodeName=n CPUs=7 Sockets=2 CoresPerSocket=4'
	warns 'so Slurm takes 8' rc-parse slurm.conf
	holds "$out" '"cpus":8'
}

@test "a partition's UNLIMITED lifts the cluster's limit on memory" {
	cp "$DATA"/jobs/dept/{slurm,gres}.conf .
	gives starts verdict -p dgx --mem=400G
	sed -i 's/ MaxMemPerNode=UNLIMITED//' slurm.conf
	gives impossible verdict -p dgx --mem=400G
}

@test "settings and lines that the record does not hold are passed over" {
	conf NodeName=n 'slurmuser=slurm MaxArraySize=9' FastSchedule=1 'FrontendName=f Port=1' 'PowerAction=off Program=/bin/true'
	shows .config.max_array_size 9
}

@test "a name may be one of Slurm's words for nothing" {
	conf 'NodeName=none Features=none' 'PartitionName=unlimited Nodes=none AllowGroups=none MaxTime=UNLIMITED'
	shows '[(.nodes[] | .names, .features), (.partitions[] | .name, .nodes, .allow_groups, .max_time)]' \
		'["none",["none"],"unlimited","none",["none"],null]'
}

@test "a plug-in that does not come with Slurm gets a warning" {
	conf 'NodeName=n State=drained' SelectType=select/cons_tre
	warns 'slurm.conf: warning: SelectType: Slurm comes with no plug-in "cons_tre"' rc-parse slurm.conf
}
