#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# CWL, WDL and Kubernetes, each in the units of its specification.
load ../../helper

json() {
	rc-parse "${@:2}" <<<"$1"
}

@test "CWL: sizes are MiB, fractions round up, and one bound stands for both" {
	reads "{\"vcpus\":1,\"ram\":$((101 * MiB)),\"disk\":$((30 * MiB))}" \
		json '{"class":"ResourceRequirement","coresMin":0.25,"ramMin":100.5,"ramMax":999,"tmpdirMax":10,"outdirMin":"20"}'
	reads '{"vcpus":4}' json '{"coresMin":null,"coresMax":4}'
	gives '{}' json '{}' --from=cwl
}

@test "CWL: a tool's requirement, as a list or a map, replaces its hint" {
	reads '{"vcpus":2,"time":90}' json '{"cwlVersion":"v1.2","class":"CommandLineTool",
		"hints":{"ResourceRequirement":{"ramMin":5},"ToolTimeLimit":{"timelimit":90}},
		"requirements":[{"class":"DockerRequirement"},{"class":"ResourceRequirement","coresMin":2}]}'
	reads '{"time":"unlimited","nodes":1,"gpus":2}' json '{"requirements":{"ToolTimeLimit":{"timelimit":0},
		"cwltool:CUDARequirement":{"cudaDeviceCountMin":2}}}'
}

@test "CWL: what needs an engine or makes no sense is an error" {
	rejects 'coresMin: "$(inputs.threads)" is an expression' json '{"coresMin":"$(inputs.threads)"}'
	rejects 'ramMax: is less than ramMin' json '{"ramMin":2,"ramMax":1}'
	rejects 'negative' json '{"ramMin":-1}'
	rejects 'coreMin: unknown key' json '{"class":"ResourceRequirement","coreMin":2}'
	rejects 'no steps' json '{"class":"Workflow","steps":[]}'
}

@test "WDL: G is decimal, bare memory is bytes, and a bare disk is GiB" {
	reads '{"vcpus":3,"ram":6200000000}' json '{"cpu":2.1,"memory":"6.2 GB","docker":"debian"}'
	reads "{\"ram\":$((2 * GiB)),\"gpus\":1,\"disk\":$((5 * GiB))}" json '{"runtime":{"memory":"2gi","gpu":true,"disks":5}}'
	reads '{"ram":2000000}' json '{"memory":2000000,"gpu":false}'
	reads "{\"disk\":$((2 * GiB + 4000000000 + 100 * GiB))}" json '{"disks":["2","/mnt/out 4 GB","local-disk 100 HDD"]}'
	reads '{"nodes":1,"gpus":2,"gpu_type":"t4"}' json '{"gpuCount":2,"gpuType":"t4"}' --from=wdl
}

@test "WDL: other attributes are named, and bad ones are errors" {
	warns 'runtime_minutes: not carried over' json '{"cpu":1,"runtime_minutes":5}'
	rejects 'runtime.memory: "2 gigs" is not a size' json '{"runtime":{"memory":"2 gigs"}}'
	rejects 'expression' json '{"cpu":"~{threads}"}'
	rejects 'negative' json '{"memory":"-1G"}'
}

@test "Kubernetes: quantities" {
	local text bytes
	while read -r text bytes; do
		gives "{\"ram\":$bytes}" json "{\"requests\":{\"memory\":$text}}"
	done <<-END
		"1G" 1000000000
		"1.5Gi" $((1536 * MiB))
		"129e6" 129000000
		"1E7" 10000000
		"1E" "1000000000000000000"
		".5G" 500000000
		1048576 1048576
	END
	gives '{"vcpus":1}' json '{"requests":{"cpu":"250m"}}'
	gives '{"vcpus":2}' json '{"cpu":1.0001}' --from=k8s
	rejects 'thousandths of a byte' json '{"requests":{"memory":"400m"}}'
	for text in 1GB 1g 1K -1 '1 G' 8Ei; do
		rejects 'requests.memory: ' json "{\"requests\":{\"memory\":\"$text\"}}"
	done
}

@test "Kubernetes: a limit without a request is the request" {
	reads "{\"vcpus\":1,\"ram\":$GiB,\"nodes\":1,\"gpus\":2,\"disk\":5}" json '{"name":"c","image":"i","resources":{
		"requests":{"cpu":"1","ephemeral-storage":5},"limits":{"cpu":"4","memory":"1Gi","nvidia.com/gpu":2}}}'
	warns 'hugepages-2Mi: not carried over' json '{"limits":{"hugepages-2Mi":"4Mi"}}'
	rejects 'request: unknown key' json '{"resources":{"request":{"cpu":1}}}'
}

@test "Kubernetes: a pod is its containers' sum, or its largest init container, plus overhead" {
	local pod='{"containers":[{"resources":{"requests":{"cpu":"400m","memory":"100M"}}},{"resources":{"requests":{"cpu":"400m"}}},{}],
		"initContainers":[{"restartPolicy":"Always","resources":{"requests":{"cpu":"200m","memory":"10M"}}},
			{"resources":{"requests":{"memory":"500M"}}}],"overhead":{"memory":1}}'
	reads '{"vcpus":1,"ram":510000001}' json "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"spec\":$pod}"
	warns "one pod's" json "{\"kind\":\"Job\",\"spec\":{\"parallelism\":3,\"activeDeadlineSeconds\":60,\"template\":{\"spec\":$pod}}}"
	same_json "$(jq 'del(.lost)' <<<"$out")" '{"vcpus":1,"ram":510000001,"time":60}'
	rejects 'expected the resources' json '{"apiVersion":"v1","kind":"Service","spec":{}}'
}

@test "a stray key does not make our own JSON another dialect's" {
	for key in '"requirements":["gpu"]' '"class":"x"' '"hints":[]' '"resources":{}' '"memory":1'; do
		rejects 'unknown field' json "{\"vcpus\":4,$key}"
	done
	rejects 'unknown field' json '{"memory":4096,"cpus":4}'
	rejects 'unknown field' json '{"class":"DockerRequirement"}'
	reads '{"vcpus":1,"ram":1048576}' json '{"cpu":"500m","memory":"1Mi"}'
}

@test "what a document asks for elsewhere is not dropped in silence" {
	rejects 'such as $import' json '{"class":"CommandLineTool","requirements":[{"$import":"res.yml"}]}'
	rejects 'requirements: expected' json '{"class":"CommandLineTool","requirements":"x"}'
	warns 'x:InstanceType' json '{"class":"CommandLineTool","hints":[{"class":"x:InstanceType"},{"class":"x:Secrets"}]}'
	lacks "$err" Secrets
	warns 'nodeSelector' json '{"containers":[],"nodeSelector":{"a":"b"}}'
	rejects 'belong in' json '{"containers":[{"requests":{"cpu":1}}]}'
	rejects 'initContainers' json '{"containers":[],"initContainers":"x"}'
}

@test "CWL: extensions are read under any prefix" {
	for prefix in cwltool: x: 'http://commonwl.org/cwltool#'; do
		reads '{"gpus":1,"gpu_ram":8388608000}' json "{\"hints\":{\"${prefix}CUDARequirement\":{\"cudaVram\":8000}}}"
		reads '{"tasks":16}' json "{\"requirements\":[{\"class\":\"${prefix}MPIRequirement\",\"processes\":16}]}"
		reads '{"partitions":["a","b"]}' json "{\"hints\":{\"${prefix}PartitionRequirement\":{\"partition\":[\"a\",\"b\"]}}}"
		reads '{"time":9}' json "{\"hints\":{\"${prefix}TimeLimit\":{\"timelimit\":9}}}"
	done
	warns 'the make' json '{"hints":{"arv:ROCmRequirement":{"rocmDeviceCountMin":2,"rocmVram":1}}}'
	same "$(jq -c '[.nodes, .gpus, .gpu_ram]' <<<"$out")" "[1,2,$MiB]"
}

@test "WDL 1.2 calls the section requirements" {
	reads '{"vcpus":4,"ram":8000000000}' json '{"requirements":{"container":"x","cpu":4,"memory":"8 GB","fpga":false}}'
	warns fpga json '{"requirements":{"fpga":true}}'
}

@test "Kubernetes: a slice of a GPU is a GPU of that type" {
	reads '{"gpus":1,"gpu_type":"1g.5gb"}' json '{"limits":{"nvidia.com/mig-1g.5gb":1}}'
	reads '{"gres":{"gpu:1g.5gb":2,"gpu:2g.10gb":1}}' json '{"limits":{"nvidia.com/mig-1g.5gb":2,"nvidia.com/mig-2g.10gb":1}}'
}

@test "Kubernetes: a pod's own limit counts only where no container has a request" {
	local containers='"containers":[{"resources":{"requests":{"cpu":1}}},{"resources":{"limits":{"cpu":2}}}]'
	reads "{\"vcpus\":3,\"ram\":$GiB}" json "{$containers,\"resources\":{\"limits\":{\"cpu\":8,\"memory\":\"1Gi\"}}}"
	reads '{"vcpus":5}' json "{$containers,\"resources\":{\"requests\":{\"cpu\":5},\"limits\":{\"cpu\":8}}}"
}

@test "memory under 1 MiB has lost its unit" {
	for text in '{"memory":64}' '{"requests":{"memory":"512"}}' '{"ram":16,"keep_cache_ram":268435456}'; do
		rejects 'give the unit' json "$text"
	done
	for writer in rc-to-sbatch rc-to-classad; do
		for field in ram ram_per_cpu ram_per_gpu ram_per_node; do
			rejects "$field: 16 bytes" $writer <<<"{\"$field\":16,\"vcpus\":8,\"gpus\":1}"
		done
		rejects 'components[1].ram: ' $writer <<<'{"components":[{},{"ram":1048575}]}'
	done
}

@test "a format without a reader is named, and a plain script asks for nothing" {
	rejects 'a Nextflow script' json $'#!/usr/bin/env nextflow\nworkflow {}'
	rejects 'a Nextflow script' json $'process align {\n  queue "long"\n  cpus 8\n}'
	rejects 'a Snakemake job script' json $'#!/bin/sh\n# properties = {"threads": 8}\ntrue'
	rejects 'an OAR script' json $'#!/bin/sh\n#OAR -l core=8\ntrue'
	for text in $'params.reads = "a"\nprocess.cpus = 4' $'profiles {\n  slurm {}\n}' $'// site\nprocess {\n  queue = "long"\n}'; do
		rejects 'a Nextflow configuration' json "$text"
	done
	rejects 'a Snakefile' json $'configfile: "c.yaml"\n\nrule align:\n    threads: 8'
	rejects 'a Snakemake profile' json $'jobs: 4\ndefault-resources:\n  mem_mb: 100'
	rejects 'a Compose file' json $'services:\n  web:\n    cpus: 2'
	rejects 'a GA4GH TES task' json '{"resources":{"cpu_cores":4},"executors":[]}'
	rejects SparkApplication json '{"apiVersion":"x/v1","kind":"SparkApplication","spec":{"image":"s","executor":{"cores":4}}}'
	gives '{}' json $'#!/opt/nextflow/bin/bash\ncat <<END\nprocess align {\nEND\nnextflow run'
	gives '{"vcpus":2}' json $'#!/bin/sh\n#SBATCH -c2\n# properties = {"threads": 2}'
}

@test "what rc-parse loses reaches --strict, through a merge and the other filters" {
	echo '{"limits":{"example.com/fpga":1}} {"cpu":1,"zones":"a"} {"ram":"1G"}' >input
	rc-parse --merge input 2>/dev/null | rc-policy --policy="$ROOT/man/examples/policy.json" |
		rc-check-hetjob --cluster="$ROOT/man/examples/cluster.json" --on-doubt=refuse >request
	for writer in rc-to-sbatch rc-to-classad; do
		refuses 'example.com/fpga: not carried over' $writer --strict request
		holds "$err" zones
		warns zones $writer request
	done
}

@test "k8s: amounts under a misspelt key or a wrong indent are named" {
	local amounts='{"requests":{"cpu":4}}'
	while IFS='|' read -r key template; do
		warns "$key: holds amounts that are not counted" json "{\"kind\":\"Job\",\"spec\":{\"template\":$template}}"
	done <<-END
		resouces|{"spec":{"containers":[{"resouces":$amounts}]}}
		env|{"spec":{"containers":[{"env":[{"name":"a","resources":$amounts}]}]}}
		initContainer|{"spec":{"containers":[],"initContainer":[{"resources":$amounts}]}}
		resources|{"spec":{"containers":[]},"resources":$amounts}
	END
	gives '{"vcpus":4}' json "{\"spec\":{\"containers\":[{\"resources\":$amounts}],
		\"volumes\":[{\"resources\":{\"requests\":{\"storage\":1}}}]},\"status\":{\"resources\":$amounts}}"
}

@test "k8s: a number of pods that cannot be read is not taken for one" {
	warns "parallelism: not carried over" json '{"spec":{"parallelism":"@PODS@","template":{"spec":{"containers":[]}}}}'
	rejects 'Worker.replica: unknown key' json '{"apiVersion":"kubeflow.org/v1","kind":"TFJob",
		"spec":{"tfReplicaSpecs":{"Worker":{"replica":4,"template":{"spec":{"containers":[]}}}}}}'
}
