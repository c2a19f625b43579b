# The hardware, the partitions and the topology.
#
# Nodes 1 to "nodes" have a name and a kind.  A kind has a role, sockets, cores (in a socket), threads,
# cpus, memory (MiB), features, gpus, gpu_type and shards.  Partitions 1 to "partitions" have a name,
# their members as a list of node numbers, max_nodes, and a max_time in minutes.

function conf(line) { print line >"slurm.conf" }
function setup(line) { print line >"setup.sh" }
function gres(line) { print line >"gres.conf" }

function span(first, last,    list) {
	for (; first <= last; first++)
		list = list " " first
	return list
}

function names(list,    number, count, i, text) {
	count = split(list, number, " ")
	for (i = 1; i <= count; i++)
		text = text " " node_name[number[i]]
	return commas(text)
}

function size(list,    word) {
	return split(list, word, " ")
}

function clock(minutes) {
	return sprintf("%s%02d:%02d:00", minutes >= 1440 ? int(minutes / 1440) "-" : "",
		minutes % 1440 / 60, minutes % 60)
}

function draw_cluster() {
	conf("ClusterName=drawn")
	draw_selection()
	threaded = chance(50)
	weighted = chance(45)
	add_kind("cpu", "c", between(4, 5))
	if (chance(55))
		add_kind("cpu", pick("c d"), between(1, 2))
	if (chance(40))
		add_kind("fat", pick("m big"), 1)
	if (chance(70)) {
		add_kind("gpu", "g", between(1, 2))
		if (chance(45))
			add_kind("gpu", "g", between(1, 2))
		conf("GresTypes=gpu" (sharded ? ",shard" : ""))
	}
	draw_topology()
	draw_partitions()
	if (chance(12))
		setup("scontrol update NodeName=" node_name[between(1, nodes)] " State=" pick("DRAIN DOWN") " Reason=repair")
}

function draw_selection(    unit) {
	unit = pick("Core_Memory Core_Memory Core_Memory Core_Memory Core_Memory Core_Memory CPU_Memory CPU_Memory Core CPU")
	conf("SelectType=select/cons_tres")
	conf("SelectTypeParameters=CR_" unit maybe(unit ~ /Core/ ? 15 : 0, ",CR_ONE_TASK_PER_CORE") \
		maybe(6, ",CR_LLN") maybe(8, ",CR_CORE_DEFAULT_DIST_BLOCK") maybe(4, ",CR_Pack_Nodes"))
	if (chance(72)) {
		conf("DefMemPerCPU=" pick("500 1000 1000 2000 2000"))
		if (chance(10))
			conf("MaxMemPerCPU=" pick("4000 8000"))
	} else if (chance(30)) {
		conf("DefMemPerNode=" pick("2000 4096 16000"))
	}
	if (chance(35))
		conf("EnforcePartLimits=" pick("ALL ALL ANY"))
	if (chance(10))
		conf("MaxTasksPerNode=" pick("8 16 32"))
	array_size = 1001
	if (chance(30))
		conf("MaxArraySize=" (array_size = pick("11 101 5001")))
}

function add_kind(what, prefix, count,    k, line, i) {
	k = ++kinds
	role[k] = what
	sockets[k] = pick(what == "fat" ? "2 4" : what == "gpu" ? "2 2 2 2 1" : "2 2 2 1") + 0
	cores[k] = pick("4 6 8 8 12 14 16 16 24 32") + 0
	threads[k] = threaded && chance(85) ? 2 : 1
	cpus[k] = sockets[k] * cores[k] * threads[k]
	memory[k] = what == "fat" ? pick("512000 1024000 1500000") : \
		cpus[k] * pick("2000 2000 3000 4000 4000 8000") - pick("0 0 0 500 1700")
	features[k] = pick("intel amd") " " pick("skylake icelake rome genoa") maybe(55, " ib")
	for (i = 1; i <= count; i++) {
		node_name[++nodes] = sprintf("%s%02d", prefix, ++numbered[prefix])
		kind[nodes] = k
		of_kind[k] = of_kind[k] " " nodes
		of_role[what] = of_role[what] " " nodes
	}
	line = "NodeName=" names(of_kind[k]) " Sockets=" sockets[k] " CoresPerSocket=" cores[k] \
		" ThreadsPerCore=" threads[k] " RealMemory=" memory[k]
	if (what == "gpu")
		line = line add_gpus(k)
	line = line " Features=" commas(features[k])
	if (weighted)
		line = line " Weight=" (what == "cpu" ? pick("1 10 10 20") : pick("10 50 100"))
	conf(line maybe(10, " CoreSpecCount=" pick("1 2 2")) maybe(15, " MemSpecLimit=" pick("1024 2048 4000")) \
		maybe(20, " TmpDisk=" pick("50000 400000")))
}

function add_gpus(k,    node, bound, s, each) {
	if (!gpu_kinds++)
		typed = chance(80)
	gpus[k] = pick("1 2 2 4 4 4 8") + 0
	gpu_type[k] = typed ? pick(gpu_kinds == 1 ? "a100 h100" : "v100 t4 a100") : ""
	node = "NodeName=" names(of_kind[k]) " Name="
	bound = gpus[k] >= sockets[k] && chance(40)
	each = bound ? gpus[k] / sockets[k] : gpus[k]
	for (s = 0; s * each < gpus[k]; s++)
		gres(node "gpu" (typed ? " Type=" gpu_type[k] : "") " File=/run/lab/dev/gpu" \
			(each == 1 ? s : "[" s * each "-" ((s + 1) * each - 1) "]") \
			(bound ? " Cores=" s * cores[k] "-" ((s + 1) * cores[k] - 1) : ""))
	if (chance(15)) {
		sharded = shards[k] = gpus[k] * pick("2 4")
		gres(node "shard Count=" shards[k])
	}
	if (typed && !index(gpu_types " ", " " gpu_type[k] " "))
		gpu_types = gpu_types " " gpu_type[k]
	if (typed)
		features[k] = features[k] maybe(50, " " gpu_type[k])
	return " Gres=gpu:" (typed ? gpu_type[k] ":" : "") gpus[k] (shards[k] ? ",shard:" shards[k] : "")
}

# Fills leaf[] with lists of "least" to "most" neighbouring nodes, and returns their number.
function cut_leaves(leaf, least, most,    count, first, last) {
	for (first = 1; first <= nodes; first = last + 1) {
		last = min(nodes, first + between(least, most) - 1)
		leaf[++count] = names(span(first, last))
	}
	return count
}

function draw_topology(    what) {
	what = pick("none none none none none tree tree tree tree block" (slurm >= 25 ? " yaml yaml" : ""))
	topology = what
	if (what == "tree" || what == "block")
		conf("TopologyPlugin=topology/" what)
	if (what == "tree")
		draw_tree("topology.conf", "SwitchName=%s Nodes=%s\n", "SwitchName=top Switches=%s\n")
	if (what == "block")
		draw_blocks("topology.conf", "BlockName=%s Nodes=%s\n", "BlockSizes=%d\n")
	if (what != "yaml")
		return
	print "- topology: plain\n  cluster_default: true\n  flat: true" >"topology.yaml"
	print "- topology: fabric\n  cluster_default: false\n  tree:\n    switches:" >"topology.yaml"
	draw_tree("topology.yaml", "      - switch: %s\n        nodes: %s\n", "      - switch: top\n        children: %s\n")
	print "- topology: racks\n  cluster_default: false\n  block:\n    blocks:" >"topology.yaml"
	draw_blocks("topology.yaml", "      - block: %s\n        nodes: %s\n", "    block_sizes:\n      - %d\n")
}

# Some trees leave their last switch, or every switch, on its own.
function draw_tree(file, leaf_format, top_format,    leaf, count, i, joined) {
	count = cut_leaves(leaf, 2, 4)
	for (i = 1; i <= count; i++)
		printf leaf_format, "s" i, leaf[i] >file
	joined = count - (chance(35) ? 1 : 0)
	if (joined > 1)
		printf top_format, "s[1-" joined "]" >file
}

function draw_blocks(file, block_format, size_format,    leaf, count, i) {
	block_size = pick("2 2 4") + 0
	count = cut_leaves(leaf, block_size, block_size)
	if (nodes % block_size && count > 1 && slurm < 25) {
		leaf[count - 1] = leaf[count - 1] "," leaf[count]
		count--
	}
	for (i = 1; i <= count; i++)
		printf block_format, "b" i, leaf[i] >file
	printf size_format, block_size >file
}

function draw_partitions(    ordinary) {
	accounting = chance(60)
	billed = chance(accounting ? 55 : 15)
	ordinary = of_role["cpu"]
	add_partition(pick("cpu batch normal"), ordinary, pick("0 1440 2880 4320 10080"), " Default=YES")
	if (of_role["gpu"])
		add_partition("gpu", of_role["gpu"], pick("0 720 1440 2880"), gpu_defaults())
	if (of_role["fat"])
		add_partition("bigmem", of_role["fat"], pick("1440 2880 10080"), "")
	if (chance(45))
		add_partition("debug", span(1, between(2, 3)), pick("30 60"), maybe(60, " MaxNodes=" between(1, 2)))
	if (chance(40))
		add_partition(pick("all short"), span(1, nodes), pick("240 1440"), "")
	if (chance(30))
		add_partition("whole", ordinary, pick("1440 2880"), " OverSubscribe=EXCLUSIVE" maybe(30, " MinNodes=2"))
	if (chance(30)) {
		add_partition("condo", span(between(2, 3), size(ordinary)), pick("0 10080"), "")
		groups_of[partitions] = maybe(accounting ? 50 : 100, pick("staff staff alice students"))
	}
}

function gpu_defaults() {
	return maybe(35, " DefCpuPerGPU=" pick("2 4 8")) maybe(30, " DefMemPerGPU=" pick("8000 16000 32000 60000"))
}

function memory_rules(k,    share) {
	share = int(memory[k] / cpus[k] / 100) * 100
	if (chance(18))
		return maybe(50, " DefMemPerCPU=" int(share / 2)) " MaxMemPerCPU=" max(share, 2000)
	if (chance(18))
		return " DefMemPerCPU=" share
	if (chance(10))
		return maybe(50, " DefMemPerNode=4000") " MaxMemPerNode=" int(memory[k] / 2)
	return maybe(5, " DefMemPerNode=8000")
}

function add_partition(name, list, minutes, line,    p, k) {
	p = ++partitions
	partition_name[p] = name
	members[p] = list
	max_time[p] = minutes += 0
	k = kind[pick(list)]
	if (minutes)
		line = line " MaxTime=" clock(minutes)
	if (chance(75))
		line = line " DefaultTime=" clock(pick("10 30 30" (minutes == 30 ? "" : " 60 60")))
	if (line !~ /DefMemPerGPU/)
		line = line memory_rules(k)
	if (line !~ /Nodes=/)
		line = line maybe(10, " MaxNodes=" between(1, 4))
	if (line !~ /OverSubscribe/)
		line = line maybe(4, " OverSubscribe=" pick("YES:2 FORCE:2")) maybe(3, " ExclusiveUser=YES")
	line = line maybe(10, " LLN=YES") maybe(6, " MaxCPUsPerNode=" int(cpus[k] * 3 / 4)) \
		maybe(15, " PriorityTier=" between(2, 10)) maybe(15, " PriorityJobFactor=" between(2, 10)) \
		maybe(p > 2 ? 4 : 0, " State=" pick("DOWN DRAIN INACTIVE"))
	if (billed && chance(80))
		line = line " TRESBillingWeights=\"CPU=" pick("1.0 1.0 0.5 2.0") ",Mem=" pick("0.25G 0.25G 0.125G 0.05G") \
			(name == "gpu" && accounting ? ",GRES/gpu=" pick("8 16 32") : "") "\""
	if (match(line, /MaxNodes=[0-9]/))
		max_nodes[p] = substr(line, RSTART + RLENGTH - 1, 1)
	if (topology == "yaml")
		line = line maybe(65, " Topology=" pick("fabric racks"))
	conf("PartitionName=" name " Nodes=" names(list) line)
}
