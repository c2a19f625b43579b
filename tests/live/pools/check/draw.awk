# Writes the submit files 1.sub to COUNT.sub, with amounts on both sides of what the nodes have.
# Needs tests/differential/awk/random.awk, and the variables seed and count.

function line(percent, name, values,    value, n) {
	n = split(values, value, ";")
	return chance(percent) ? name " = " value[between(1, n)] "\n" : ""
}

function clause(    value, n) {
	n = split("HasScratch;HasScratch =!= true;HasScrach;Licensed;TARGET.Licensed =?= true;" \
		"CpuModel == \"zen4\";CpuModel != \"zen4\";CpuModel == \"icelake\";CpuModel == \"m3\";" \
		"regexp(\"^(has|ice)\", CpuModel);Machine == \"gpu.lab.test\";Machine != \"n1.lab.test\";" \
		"stringListMember(Machine, \"wide.lab.test,static.lab.test\");OpSys == \"LINUX\";OpSys == \"WINDOWS\";" \
		"Arch == \"X86_64\";Memory > " between(1000, 70000) ";TotalMemory >= " between(1000, 600000) ";" \
		"TotalCpus >= " between(1, 40) ";TotalCpus < " between(1, 40) ";Cpus >= " between(1, 20) ";" \
		"TARGET.Memory >= 2 * RequestMemory;Disk > 1000;PartitionableSlot;OpSysMajorVer >= 0;HasFileTransfer",
		value, ";")
	return value[between(1, n)]
}

function job(    text) {
	text = line(60, "request_cpus", "1;1;2;4;6;7;8;12;16;17;24;25;36;37;" between(1, 12))
	text = text line(75, "request_memory", "500;2G;7G;12288;12289;30000;31G;32769;40961;64G;65537;200G;600G;" \
		between(1, 40000) ";" between(1, 12000) ";2048 * (NumJobStarts + 1);1024 * RequestCpus;" \
		"ifThenElse(MemoryUsage =!= undefined, MemoryUsage * 2, 4096)")
	text = text line(25, "request_disk", "1000;10M;100M;200M;900T")
	if (chance(22))
		text = text line(100, "request_gpus", "0;1;1;1;2;2;3;4") line(35, "gpus_minimum_capability", "6.0;7.5;8.0;9.0") \
			line(25, "gpus_minimum_memory", "8G;20G;70G") line(10, "gpus_minimum_runtime", "11.8;12.4") \
			line(15, "require_gpus", "DeviceName == \"A100\";DeviceName == \"V100\";DeviceName == \"H100\"")
	text = text line(5, "request_fpgas", "1;2;3") line(2, "request_tokens", "1")
	text = text line(35, "requirements", clause() ";" clause() ";" clause() " && " clause() ";" clause() " || " clause())
	return text line(8, "universe", "docker\ndocker_image = debian;container\ncontainer_image = docker://debian;" \
			"vanilla\ntransfer_input_files = https://data.lab.test/a")
}

BEGIN {
	start_random(seed)
	for (i = 1; i <= count; i++) {
		printf "executable = /bin/true\ntransfer_executable = false\nleave_in_queue = true\n+Case = %d\n%squeue\n",
			i, job() >(i ".sub")
		close(i ".sub")
	}
}
