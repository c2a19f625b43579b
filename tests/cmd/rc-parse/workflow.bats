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
	rejects 'several processes' json '{"class":"Workflow","steps":[]}'
}

@test "WDL: G is decimal, bare memory is bytes, and a bare disk is GiB" {
	reads '{"vcpus":3,"ram":6200000000}' json '{"cpu":2.1,"memory":"6.2 GB","docker":"debian"}'
	reads "{\"ram\":$((2 * GiB)),\"gpus\":1,\"disk\":$((5 * GiB))}" json '{"runtime":{"memory":"2gi","gpu":true,"disks":5}}'
	reads '{"ram":1000}' json '{"memory":1000,"gpu":false}'
	reads "{\"disk\":$((2 * GiB + 4000000000 + 100 * GiB))}" json '{"disks":["2","/mnt/out 4 GB","local-disk 100 HDD"]}'
	reads '{"nodes":1,"gpus":2,"gpu_type":"t4"}' json '{"gpuCount":2,"gpuType":"t4"}' --from=wdl
}

@test "WDL: other attributes are named, and bad ones are errors" {
	warns 'runtime_minutes: not an attribute' json '{"cpu":1,"runtime_minutes":5}'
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
		"1E3" 1000
		"1E" "1000000000000000000"
		".5k" 500
		1024 1024
	END
	gives '{"vcpus":1}' json '{"requests":{"cpu":"250m"}}'
	gives '{"vcpus":2}' json '{"cpu":1.0001}' --from=k8s
	warns 'thousandths of a byte' json '{"requests":{"memory":"400m"}}'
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
	local pod='{"containers":[{"resources":{"requests":{"cpu":"400m","memory":100}}},{"resources":{"requests":{"cpu":"400m"}}},{}],
		"initContainers":[{"restartPolicy":"Always","resources":{"requests":{"cpu":"200m","memory":10}}},
			{"resources":{"requests":{"memory":500}}}],"overhead":{"memory":1}}'
	reads '{"vcpus":1,"ram":511}' json "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"spec\":$pod}"
	warns "one pod's" json "{\"kind\":\"Job\",\"spec\":{\"parallelism\":3,\"activeDeadlineSeconds\":60,\"template\":{\"spec\":$pod}}}"
	same_json "$out" '{"vcpus":1,"ram":511,"time":60}'
	rejects 'expected the resources' json '{"apiVersion":"v1","kind":"Service","spec":{}}'
}

@test "a stray key does not make our own JSON another dialect's" {
	for key in '"requirements":["gpu"]' '"class":"x"' '"hints":[]' '"resources":{}' '"memory":1'; do
		rejects 'unknown field' json "{\"vcpus\":4,$key}"
	done
	rejects 'unknown field' json '{"memory":4096,"cpus":4}'
	rejects 'unknown field' json '{"class":"DockerRequirement"}'
	reads '{"vcpus":1,"ram":1024}' json '{"cpu":"500m","memory":"1Ki"}'
}

@test "what a document asks for elsewhere is not dropped in silence" {
	rejects 'such as $import' json '{"class":"CommandLineTool","requirements":[{"$import":"res.yml"}]}'
	rejects 'requirements: expected' json '{"class":"CommandLineTool","requirements":"x"}'
	warns 'MPIRequirement' json '{"class":"CommandLineTool","hints":{"cwltool:MPIRequirement":{"processes":16}}}'
	warns 'nodeSelector' json '{"containers":[],"nodeSelector":{"a":"b"}}'
	rejects 'belong in' json '{"containers":[{"requests":{"cpu":1}}]}'
	rejects 'initContainers' json '{"containers":[],"initContainers":"x"}'
}

@test "YAML gets a message that says how to convert it" {
	for text in $'apiVersion: v1\nkind: Pod' $'# note\n---\na: 1' $'#!/usr/bin/env cwl-runner\ncwlVersion: v1.2' '- class: X'; do
		rejects 'YAML: convert it to JSON first (yq' json "$text"
	done
	rejects YAML json 'coresMin: 2' --from=cwl
}
