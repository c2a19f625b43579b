# Who may use what: groups, priorities, licenses, burst buffers, accounting and reservations.
#
# For each of "users", accounts_of and qos_of list what he or she may name.

function draw_policy(    p) {
	users = "alice bob carol"
	setup("printf '%s\\n' staff:x:62001:alice,bob students:x:62002:carol >>/etc/group")
	for (p = 1; p <= partitions; p++)
		if (groups_of[p])
			setup("scontrol update PartitionName=" partition_name[p] " AllowGroups=" groups_of[p])
	draw_priorities()
	if (chance(30))
		conf("Licenses=" commas(licenses = "matlab:" between(2, 10) maybe(50, " ansys:" between(1, 50))))
	if (chance(12))
		draw_burst_buffer()
	if (accounting)
		draw_accounting()
	if (chance(40))
		do add_reservation(); while (reservation_count < 3 && chance(50))
}

function draw_priorities() {
	if (chance(30))
		return
	conf("PriorityType=priority/multifactor\nPriorityWeightAge=1000")
	conf("PriorityWeightJobSize=" pick("0 100 1000") "\nPriorityWeightPartition=" pick("0 1000 2000"))
	if (accounting)
		conf("PriorityWeightFairshare=10000\nPriorityWeightQOS=" pick("0 5000"))
	if (chance(8))
		conf("PriorityFavorSmall=YES")
	if (billed && chance(25))
		conf("PriorityFlags=MAX_TRES")
}

function draw_burst_buffer() {
	buffered = 1
	conf("BurstBufferType=burst_buffer/lua")
	print "Directive=BB_LUA" >"burst_buffer.conf"
	print "function slurm_bb_pools()\n\treturn slurm.SUCCESS, '{\"pools\":[' ..\n" \
		"\t\t'{\"id\":\"fast\",\"quantity\":100,\"granularity\":1073741824},' ..\n" \
		"\t\t'{\"id\":\"bulk\",\"quantity\":" pick("10 100") ",\"granularity\":10737418240}]}'\nend\n\n" \
		"for hook in (\"job_process job_teardown setup data_in test_data_in real_size paths pre_run \" ..\n" \
		"\t\t\"post_run data_out test_data_out get_status\"):gmatch(\"%S+\") do\n" \
		"\t_G[\"slurm_bb_\" .. hook] = function() return slurm.SUCCESS end\nend" >"burst_buffer.lua"
}

# An amount that about "count" nodes have.
function some_tres(count,    what, k) {
	k = kind[1]
	what = pick("cpu cpu cpu node mem" (billed ? " billing billing" : "") (gpu_kinds ? " gpu gpu" : ""))
	if (what == "node")
		return "node=" max(1, int(count))
	if (what == "mem")
		return "mem=" int(memory[k] * count / 1024) "G"
	if (what == "gpu")
		return "gres/gpu" (tracks_types && chance(40) ? ":" pick(gpu_types) : "") "=" pick("0 1 2 2 4 4 6")
	return what "=" int(cpus[k] * count)
}

# Not a round number, so that no job needs exactly the whole budget.
function some_minutes() {
	return (billed && chance(40) ? "billing" : "cpu") "=" (cpus[1] * pick("120 600 1500 6000 100000") + 7)
}

function qos_limit(    what) {
	what = pick("MaxTRESPerJob MaxTRESPerJob MaxTRESPerUser MaxTRESPerUser MaxTRESPerUser MaxTRESPerAccount GrpTRES " \
		"MaxTRESPerNode MinTRESPerJob MaxWall MaxWall MaxWall MaxTRESMinsPerJob GrpTRESMins GrpTRESRunMins " \
		"MaxTRESRunMinsPerUser MaxJobsPerUser MaxSubmitJobsPerUser MaxSubmitJobsPerAccount")
	return limit(what)
}

function limit(what) {
	if (what ~ /Mins/)
		return " " what "=" some_minutes()
	if (what ~ /Wall/)
		return " " what "=" clock(pick("120 240 720 1440 4320"))
	if (what ~ /Submit/)
		return " " what "=" pick("2 5 20 500")
	if (what ~ /Jobs/)
		return " " what "=" pick("1 2 10")
	if (what ~ /^Min/)
		return " " what "=" pick("cpu=2 cpu=4 cpu=8 node=2")
	if (what ~ /PerNode/)
		return " " what "=" pick("cpu=" int(cpus[1] / 2) " mem=" int(memory[1] / 2048) "G" (gpu_kinds ? " gres/gpu=2" : ""))
	return " " what "=" some_tres(pick("0.5 1 2 2 3 4"))
}

# A limit on everybody is a generous one.
function general_limit() {
	if (chance(60))
		return " MaxTRESPerUser=cpu=" cpus[1] * between(3, 5) maybe(gpu_kinds ? 60 : 0, ",gres/gpu=" pick("4 6 8"))
	return chance(50) ? " MaxWall=" clock(pick("1440 4320")) : " MaxSubmitJobsPerUser=" pick("5 20 500")
}

function qos_settings(    first, second, flags) {
	first = qos_limit()
	second = maybe(50, qos_limit())
	if (index(first, substr(second, 1, index(second, "="))))
		second = ""
	flags = maybe(40, " DenyOnLimit") maybe(12, " OverPartQOS") maybe(15, " PartitionTimeLimit") \
		maybe(8, " PartitionMaxNodes") maybe(4, " PartitionMinNodes") maybe(4, " NoDecay")
	return first second (flags ? " Flags=" commas(flags) : "") maybe(40, " Priority=" pick("5 10 100")) \
		maybe(6, " UsageFactor=" pick("0.5 2"))
}

function association_limit() {
	return limit(pick("GrpTRES GrpTRES GrpTRESMins GrpTRESMins GrpTRESRunMins MaxTRESPerJob MaxTRESPerNode " \
		"MaxTRESMinsPerJob MaxWall MaxJobs MaxSubmitJobs"))
}

function draw_accounting(    tres, p) {
	conf("AccountingStorageType=accounting_storage/slurmdbd")
	conf("AccountingStorageEnforce=associations" maybe(92, ",limits,qos" maybe(60, ",safe")))
	tracks_types = typed && chance(50)
	tres = gpu_types
	gsub(/ /, ",gres/gpu:", tres)
	if (gpu_kinds)
		conf("AccountingStorageTRES=gres/gpu" (tracks_types ? tres : ""))
	draw_qos()
	draw_associations()
	setup("until scontrol show assoc_mgr users=carol flags=assoc | grep -q UserName=carol; do sleep 0.1; done")
	for (p = 1; p <= partitions; p++)
		draw_partition_access(partition_name[p], p == 1 ? 3 : 12)
}

function draw_qos(    name, i, p) {
	if (chance(55))
		setup("sacctmgr -i modify qos normal set" general_limit() maybe(25, " Flags=DenyOnLimit"))
	split("long debug high", name, " ")
	for (i = between(1, 3); i > 0; i--) {
		all_qos = all_qos " " name[i]
		setup("sacctmgr -i add qos " name[i] qos_settings())
	}
	for (p = 1; p <= partitions; p++) {
		if (!chance(partition_name[p] == "gpu" ? 45 : 15))
			continue
		has_qos[partition_name[p]] = 1
		setup("sacctmgr -i add qos part_" partition_name[p] (partition_name[p] == "gpu" && chance(55) ? \
			" MinTRESPerJob=gres/gpu=1" maybe(70, " Flags=DenyOnLimit") : qos_settings()))
	}
}

function draw_associations(    name, account, qos, i, q) {
	all_accounts = "physics bio teach"
	split(users, name, " ")
	split(all_accounts, account, " ")
	setup("sacctmgr -i add account science" maybe(25, limit(pick("GrpTRES GrpTRESMins"))))
	for (i = 1; i <= 3; i++)
		setup("sacctmgr -i add account " account[i] (i < 3 ? " Parent=science" : "") maybe(40, association_limit()))
	for (i = 1; i <= 3; i++) {
		accounts_of[name[i]] = account[i] maybe(35, " " account[i % 3 + 1])
		qos_of[name[i]] = "normal"
		for (q = split(all_qos, qos, " "); q > 0; q--)
			qos_of[name[i]] = qos_of[name[i]] maybe(i == 1 ? 100 : 60, " " qos[q])
		setup("sacctmgr -i add user " name[i] " Account=" commas(accounts_of[name[i]]) " DefaultAccount=" account[i] \
			" QOS=" commas(qos_of[name[i]]) " DefaultQOS=" (chance(90) ? "normal" : pick(qos_of[name[i]])) \
			maybe(20, association_limit()))
	}
}

function draw_partition_access(name, percent,    line) {
	line = (name in has_qos ? " QOS=part_" name : "") \
		maybe(name == "condo" ? 50 : percent, pick("AllowAccounts=physics,bio AllowAccounts=science DenyAccounts=teach"))
	sub(/(Allow|Deny)Accounts/, " &", line)
	line = line maybe(percent, " " pick("AllowQos=normal AllowQos=normal," pick(all_qos) " DenyQos=" pick(all_qos)))
	if (line)
		setup("scontrol update PartitionName=" name line)
}

# Later reservations begin hours away from any time limit that a job asks for, as the clock runs on.
function add_reservation(    name, first, last, who, flags, when) {
	name = "res" (++reservation_count)
	who = pick("Users=alice Users=alice,bob Users=-carol Groups=staff Groups=students" \
		(accounting ? " Accounts=teach Accounts=physics Accounts=science" : ""))
	admitted[name] = who ~ /students|teach/ ? "carol" : who ~ /=alice$|physics/ ? "alice" : "alice bob"
	when = "StartTime=now+" pick("8hours 34hours 200hours") " Duration=" pick("4:00:00 1-0")
	if (chance(20) && !maintained++) {
		setup("scontrol create reservation ReservationName=" name " Users=root Nodes=ALL Flags=MAINT,IGNORE_JOBS " when)
		return
	}
	if (chance(75))
		when = "StartTime=now Duration=" pick("infinite infinite 30-0 34:00:00")
	first = between(1, nodes)
	last = min(nodes, first + pick("0 0 1 2"))
	flags = (reserved[first] + reserved[last] + reserved[first + 1] || maintained ? " OVERLAP" : "") \
		maybe(10, " FLEX") maybe(10, " MAGNETIC") maybe(15, " IGNORE_JOBS") maybe(5, " ANY_NODES")
	reservations = reservations " " name
	reserved_nodes[name] = span(first, last)
	for (; first <= last; first++)
		reserved[first] = 1
	# Slurm refuses a few of these, such as one of a node that is down.  The site then does without.
	setup("scontrol create reservation ReservationName=" name " " who " Nodes=" names(reserved_nodes[name]) " " when \
		(flags ? " Flags=" commas(flags) : "") maybe(licenses ? 20 : 0, " Licenses=matlab:2") " || true")
}
