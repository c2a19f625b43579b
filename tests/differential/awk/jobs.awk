# Jobs as people type them, with amounts near the bounds of the cluster.
#
# Each component is written for one kind of node (k) in one partition, which has "room" nodes.  Its
# shape sets "tasks_given", "nodes_given" and "node_cpus", for the options that follow to agree with.

function option(short, long, value) {
	if (value ~ /[][|&* #]/)
		value = "'" value "'"
	if (short == "" || chance(25))
		return " --" long "=" value
	return " -" short (value ~ /^[0-9]+$/ && short ~ /[Nnc]/ && chance(75) ? "" : " ") value
}

# A count that is mostly within the bound, often just on it, and now and then past it.
function near(bound,    roll) {
	bound = max(1, int(bound))
	roll = between(1, 100)
	if (roll <= strain)
		return bound + pick("1 1 2 " bound)
	if (roll <= 20)
		return bound
	if (roll <= 36)
		return max(1, int(bound / 2))
	return roll <= 48 ? between(1, bound) : min(bound, pick("1 1 2 2 4 4 8 16"))
}

function megabytes(bound,    roll) {
	bound = max(1, int(bound))
	roll = between(1, 100)
	if (roll <= strain)
		return chance(50) ? int(bound / 1024) + 1 "G" : int(bound * 1.5)
	if (roll <= 14)
		return bound maybe(40, "M")
	if (bound < 2048)
		return min(bound, pick("100 500 1000"))
	return (roll <= 45 ? between(1, bound / 1024) : min(int(bound / 1024), pick("1 2 4 8 16 32"))) "G"
}

function draw_job(    line, count) {
	split("", taken)
	user = pick("alice " users)
	memory_form = ""
	count = chance(15) ? pick("2 2 2 2 3 3 4") + 0 : 1
	parts = count
	strain = parts > 1 ? 1 : 4
	reservation = maybe(parts > 1 ? 5 : 18, pick(reservations))
	if (reservation && chance(85))
		user = pick(admitted[reservation])
	line = draw_component() whole_job()
	while (--count)
		line = line " :" draw_component() maybe(accounting ? 6 : 0, option("q", "qos", pick(qos_of[user])))
	return substr(line, 2)
}

# Mostly one in which the earlier components have left a node.
function some_partition(    p) {
	do p = chance(25) ? 1 : gpu_kinds && chance(30) ? 2 : between(1, partitions)
	while (taken[p] >= size(members[p]) && chance(85))
	return p
}

# The partition's nodes that somebody who knows the site would count on.
function open_nodes(p,    member, i, list) {
	for (i = split(members[p], member, " "); i > 0; i--)
		if (reservation ? index(reserved_nodes[reservation] " ", " " member[i] " ") : !reserved[member[i]])
			list = list " " member[i]
	return list
}

function as_large(list,    member, i, count, other) {
	for (i = split(list, member, " "); i > 0; i--) {
		other = kind[member[i]]
		count += cpus[other] >= cpus[k] && memory[other] >= memory[k] && gpus[other] >= gpus[k]
	}
	return count
}

# Sets partition, k and room.
function aim(    list) {
	do list = open_nodes(partition = some_partition())
	while (list == "" && chance(85))
	if (list == "" || chance(15))
		list = members[partition]
	k = kind[pick(list)]
	room = chance(80) ? as_large(list) : size(list)
	if (max_nodes[partition] && chance(75))
		room = min(room, max_nodes[partition])
	room = max(1, room - (chance(80) ? taken[partition] : 0))
}

function draw_component(    line, p) {
	aim()
	p = partition
	if (p > 1 || chance(40))
		line = option("p", "partition", partition_name[p] other_partition(p))
	line = line (gpus[k] && chance(88) ? gpu_shape() : cpu_shape())
	taken[p] += max(1, nodes_given)
	line = line memory_option(line) placement_option()
	return line maybe(parts > 1 ? 4 : 13, odd_option())
}

function other_partition(p,    other) {
	other = between(1, partitions)
	return other != p && chance(12) ? "," partition_name[other] : ""
}

function some_nodes(    count) {
	count = chance(40) ? 1 : near(parts > 1 && chance(60) ? room / 2 + 0.5 : room)
	nodes_given = count
	return option("N", "nodes", count maybe(6, "-" (count + between(1, 4))))
}

function cpu_shape(    form, each, count, line) {
	form = pick("none c c c n n nc nc N N Nc Nn Nt Nt Ntc Ntc t")
	nodes_given = 0
	each = form ~ /c/ ? near(form ~ /[nt]/ ? cpus[k] / 2 : cpus[k]) : 1
	count = form ~ /[nt]/ ? near(cpus[k] / each) : 1
	node_cpus = count * each
	if (form ~ /N/)
		line = some_nodes()
	if (form ~ /t/)
		line = line " --ntasks-per-node=" count
	if (form ~ /^n|Nn/ && form != "none")
		line = line option("n", "ntasks", count * (nodes_given ? nodes_given : chance(parts > 1 ? 80 : 55) ? 1 : near(room)))
	if (form ~ /c/)
		line = line option("c", "cpus-per-task", each)
	return line
}

function gpu_count(count) {
	return (typed && chance(35) ? (chance(92) ? gpu_type[k] : pick("a100 v100 A100")) ":" : "") count
}

function gpu_shape(    form, count, line, tasks) {
	form = pick("gres gres gres gres node node job job job task task" (shards[k] ? " shard shard shard" : ""))
	count = near(gpus[k])
	nodes_given = 0
	tasks = 1
	if (chance(50))
		line = some_nodes()
	if (form == "gres")
		line = line " --gres=gpu:" gpu_count(count)
	else if (form == "shard")
		line = line " --gres=shard:" near(chance(70) ? shards[k] / gpus[k] : shards[k])
	else if (form == "node")
		line = line " --gpus-per-node=" gpu_count(count)
	else if (form == "job")
		line = line option("G", "gpus", gpu_count(count * (nodes_given ? nodes_given : chance(70) ? 1 : near(room))))
	if (form == "task") {
		tasks = count
		line = line (chance(nodes_given ? 60 : 88) ? option("n", "ntasks", count * max(1, nodes_given)) : \
			maybe(85, " --ntasks-per-node=" count)) " --gpus-per-task=" gpu_count(pick("1 1 1 1 2"))
	} else if (chance(25)) {
		line = line " --ntasks-per-node=" (tasks = chance(70) ? count : near(cpus[k]))
	} else if (chance(12)) {
		line = line option("n", "ntasks", (tasks = near(count * 2)) * max(1, nodes_given))
	} else if (chance(12)) {
		line = line " --ntasks-per-gpu=" pick("1 1 2 4")
	}
	return line gpu_cpus(count, tasks) maybe(8, " --gres-flags=" pick("enforce-binding enforce-binding disable-binding"))
}

function gpu_cpus(count, tasks,    each) {
	node_cpus = tasks
	if (chance(40))
		return ""
	if (chance(30)) {
		each = near(cpus[k] / count)
		node_cpus = each * count
		return " --cpus-per-gpu=" each
	}
	each = near(cpus[k] / tasks)
	node_cpus = each * tasks
	return option("c", "cpus-per-task", each)
}

# Components mostly keep to one form, as sbatch refuses most mixtures.
function memory_option(line) {
	if (chance(parts > 1 ? 60 : 38))
		return ""
	if (memory_form == "" || chance(10))
		memory_form = pick("node node node cpu cpu" (line ~ /gres=gpu|gpus| -G/ ? " gpu" : ""))
	if (memory_form == "cpu")
		return " --mem-per-cpu=" megabytes(memory[k] / node_cpus)
	if (memory_form == "gpu" && gpus[k])
		return " --mem-per-gpu=" megabytes(memory[k] / gpus[k])
	# The other components inherit this one.
	return " --mem=" (chance(8) ? 0 : megabytes(parts > 1 && chance(80) ? min(memory[1], memory[k]) : memory[k]))
}

function feature(    own, other) {
	own = pick(features[k])
	other = pick(features[between(1, kinds)])
	if (own == other || chance(60))
		return chance(88) ? own : other
	return sprintf(pick("%s&%s %s|%s %s|%s [%s|%s] [%s*1&%s*1] %s,%s"), own, other)
}

function placement_option() {
	return maybe(10, " --exclusive") maybe(12, option("C", "constraint", feature())) \
		maybe(5, " --prefer=" pick(features[kind[pick(members[chance(80) ? partition : 1])]])) maybe(nodes_given > 1 ? 7 : 0, " --contiguous") \
		maybe(3, option("w", "nodelist", names(pick(members[partition]) maybe(30, " " between(1, nodes))))) \
		maybe(3, option("x", "exclude", node_name[pick(members[partition])])) \
		maybe(threads[k] > 1 ? 9 : 1, " " pick("--hint=nomultithread --hint=nomultithread --threads-per-core=1 --ntasks-per-core=1")) \
		maybe(topology != "none" && nodes_given > 1 ? 10 : 0, block_size ? " --segment=" pick("1 2") : " --switches=1") \
		maybe(buffered ? 25 : 0, option("", "bb", "#BB_LUA pool=" (chance(95) ? pick("fast fast bulk") : "slow") \
			" capacity=" near(100) pick("GiB GiB GB")))
}

function odd_option(    what) {
	what = pick("-O -O --oversubscribe --exclusive=user --spread-job --use-min-nodes --hint=multithread " \
		"--hint=compute_bound --distribution=cyclic --distribution=block:block --ntasks-per-core=2 --nice=100 " \
		"socket socket sockets cores B mincpus spec spec tmp per-gpu gres")
	if (what == "socket")
		return " --ntasks-per-socket=" near(cores[k])
	if (what == "sockets")
		return " --sockets-per-node=" near(sockets[k]) maybe(gpus[k] ? 40 : 0, " --gpus-per-socket=1")
	if (what == "cores")
		return " --cores-per-socket=" near(cores[k])
	if (what == "B")
		return " -B " near(sockets[k]) ":" near(cores[k]) maybe(30, ":" near(threads[k]))
	if (what == "mincpus")
		return " --mincpus=" near(cpus[k])
	if (what == "spec")
		return " --core-spec=" pick("0 1 2")
	if (what == "tmp")
		return " --tmp=" pick("1G 10G 100G")
	if (what == "per-gpu")
		return " " pick("--cpus-per-gpu=2 --gpus-per-task=1 --mem-per-gpu=4G")
	return what == "gres" ? " --gres=" pick("gpu:1 gpu gpu:0 none") : " " what
}

function time_option(    minutes, most) {
	most = max_time[partition]
	minutes = pick("10 20 30 60 60 120 240 720 1440 2880 4320 10080") + 0
	if (most && minutes > most && chance(80))
		minutes = chance(50) ? most : min(most, 60)
	return option("t", "time", minutes % 1440 == 0 && chance(50) ? minutes / 1440 "-0" : \
		minutes <= 120 && chance(60) ? minutes : clock(minutes)) maybe(6, " --time-min=" pick("10 30 60 240"))
}

# A large array runs one task at a time, as only its first is watched.
function array_option(    last) {
	last = chance(15) ? array_size : min(array_size - 1, pick("1 3 3 4 9 10 20 100 5000"))
	return option("a", "array", pick("0 1 1") "-" last maybe(10, ":2") (last > 4 ? "%1" : maybe(20, "%2")))
}

function license_option(    part) {
	split(chance(92) ? pick(licenses) : "comsol:1", part, ":")
	return option("L", "licenses", part[1] maybe(75, ":" near(part[2])))
}

# The options that are typed once.
function whole_job() {
	return maybe(60, time_option()) \
		maybe(accounting ? 30 : 0, option("q", "qos", pick(chance(88) ? qos_of[user] : all_qos) maybe(5, ",normal"))) \
		maybe(accounting ? 18 : 1, option("A", "account", pick(accounting && chance(88) ? accounts_of[user] : "physics bio teach"))) \
		(reservation ? " --reservation=" (chance(95) ? reservation : "workshop") : "") \
		maybe(licenses ? 14 : 0, license_option()) \
		maybe(parts > 1 ? 1 : 8, array_option())
}
