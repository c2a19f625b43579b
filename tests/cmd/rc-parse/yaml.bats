#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the texts hold CWL
# YAML, and the objects of Kubernetes that come in it.
load ../../helper

yaml() {
	printf '%s\n' "$@" | rc-parse
}

@test "YAML gives what its JSON form gives, in each dialect" {
	gives "$(rc-parse <<<'{"ram":"1.5G","vcpus":4,"hold":true,"time":"1:30:00","name":"007","partitions":["a","no"]}')" \
		yaml '# note' 'ram: 1.5G' 'vcpus: 4 # four' 'hold: True' 'time: 1:30:00' 'name: 007' 'qos: ~' 'account:' 'partitions: [a, no]'
	gives '{"ram":3000000,"vcpus":2}' yaml '"ram": 2000000' 'keep_cache_ram: 1e6' 'vcpus: !!int "2"'
	gives '{"vcpus":2}' yaml '#!/usr/bin/env cwl-runner' 'cwlVersion: v1.2' 'hints:' '- class: ResourceRequirement' '  coresMin: 2'
	gives '{"vcpus":3}' yaml '%YAML 1.1' --- 'runtime:' '  cpu: 3'
	gives '{"name":"12"}' yaml 'name: !!str 12'
	for dialect in wdl k8s; do
		gives '{"vcpus":2}' rc-parse --from=$dialect <<<'cpu: 2'
	done
	gives '{"vcpus":2}' rc-parse < <(printf '\xEF\xBB\xBFvcpus: 2\r\n')
}

@test "each document is a record, or a list of them, and empty ones are none" {
	gives $'{"vcpus":1}\n{"vcpus":2}\n{"vcpus":3}' yaml --- --- 'vcpus: 1' --- '# none' --- '- vcpus: 2' '- vcpus: 3' ---
	rejects 'is empty' yaml --- '# none'
	try 2 rc-parse --keep-going <<<$'vcpus: x\n---\nvcpus: 2'
	same "$out" '{"vcpus":2}'
}

@test "a script within YAML does not make it a script" {
	gives '{"vcpus":2}' yaml 'coresMin: 2' 'x:script: |' '  #SBATCH -c8' '  queue 5' '  process {'
}

@test "a mapping's own keys count over merged ones, and the first merged over the next" {
	gives '{"components":[{"vcpus":1,"tasks":2},{"vcpus":3,"nodes":4},{"vcpus":1,"tasks":5,"nodes":4}]}' \
		yaml components: '- &a {vcpus: 1, tasks: 2}' '- &b {vcpus: 3, nodes: 4}' '- <<: [*a, *b]' '  tasks: 5'
}

@test "bad YAML gets its line and its cause" {
	rejects 'stdin:5: requests.memory: "1GB"' yaml --- '# note' requests: '  cpu: 1' '  memory: 1GB'
	rejects 'stdin:2: "vcpus" is given twice' yaml 'vcpus: 1' 'vcpus: 2'
	rejects 'not tabs' yaml requests: $'\tcpu: 1'
	rejects 'stdin:2: a key holds no-break spaces' yaml requests: $'\xC2\xA0\xC2\xA0cpu: 1'
	rejects 'is a template' yaml 'cpu: {{ .Values.cpu }}'
	rejects '"!include" is not part' yaml 'resources: !include r.yaml'
	rejects 'no such anchor' yaml 'a: &a [*a]'
	rejects '<< takes a mapping' yaml 'a: {<<: 1}'
	rejects 'a NUL' yaml 'name: "a\0b"'
	rejects 'stdin:2: not valid YAML' yaml 'vcpus: 1' $'name: caf\xE9 '
}

@test "aliases and nesting are bounded" {
	local doubled=('a0: &a0 [x, x]') deepened=('a0: &a0 []') merged=('a0: &a0 {}')
	for i in {1..70}; do
		doubled+=("a$i: &a$i [*a$((i - 1)), *a$((i - 1))]")
		merged+=("a$i: &a$i {<<: [*a$((i - 1)), *a$((i - 1))]}")
		deepened+=("a$i: &a$i [*a$((i - 1))]")
	done
	rejects 'larger than 4 MiB' yaml "${doubled[@]}"
	rejects 'larger than 4 MiB' yaml "${merged[@]}"
	lines 30 "{apiVersion: v1, kind: Service, a: &a $(lines 30000 x | tr -d '\n'), b: [$(lines 100 '*a, ' | tr -d '\n')]}" | sed "s/^/--- /" >many
	rejects 'more than 64 MiB' rc-parse many
	rejects '%TAG directives' yaml '%YAML 1.1' "$(seq -f '%%TAG !t%.0f! x' 1001)" --- 'vcpus: 1'
	rejects 'nested 64 deep' yaml "${deepened[@]}"
	rejects 'nested 64 deep' yaml "a: $(lines 100000 '[' | tr -d '\n')"
}

@test "Kubernetes: each group of pods is a component, and a Service is passed over" {
	local ray='"vcpus":2,"disk":1000000000,"time":600'
	reads "{\"components\":[{\"vcpus\":2,\"ram\":$GiB,\"time\":60},{\"tasks\":6,\"vcpus\":4,\"ram\":$GiB,\"gpus_per_task\":2}]}
		{\"components\":[{$ray},{$ray,\"tasks\":10,\"tasks_per_node\":1},{$ray,\"tasks\":3,\"tasks_per_node\":1}]}" \
		rc-parse "$ROOT/tests/data/workflow/jobs.yaml"
}

@test "Kubernetes: Kubeflow's and Volcano's jobs" {
	local pod='template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]}}'
	reads '{"components":[{"nodes":1,"gpus":2,"time":9},{"tasks":3,"gpus_per_task":2,"time":9}]}' yaml 'apiVersion: kubeflow.org/v1' \
		'kind: TFJob' "spec: {runPolicy: {activeDeadlineSeconds: 9}, tfReplicaSpecs: {PS: {$pod}, Worker: {replicas: 3, $pod}}}"
	reads '{"nodes":1,"gpus":2}' yaml 'apiVersion: kubeflow.org/v2beta1' 'kind: MPIJob' \
		"spec: {mpiReplicaSpecs: {Launcher: {$pod}, Worker: {$pod}}}"
	reads '{"tasks":5,"gpus_per_task":2}' yaml 'apiVersion: batch.volcano.sh/v1alpha1' 'kind: Job' "spec: {tasks: [{replicas: 5, $pod}]}"
	warns runtimeRef yaml 'apiVersion: trainer.kubeflow.org/v1alpha1' 'kind: TrainJob' \
		'spec: {trainer: {numNodes: 4, resourcesPerNode: {requests: {cpu: 3}}}}'
	same_json "$(jq 'del(.lost)' <<<"$out")" '{"tasks":4,"vcpus":3}'
	warns 'completions: not carried' yaml 'apiVersion: jobset.x-k8s.io/v1alpha2' 'kind: JobSet' \
		"spec: {replicatedJobs: [{template: {spec: {completions: 9, $pod}}}]}"
	holds "$out" '"lost"'
	rejects 'stdin:5: spec.tasks[0].replicas: ' yaml 'apiVersion: batch.volcano.sh/v1alpha1' 'kind: Job' spec: '  tasks:' '  - replicas: -1'
	rejects 'more than 512 groups' yaml 'apiVersion: batch.volcano.sh/v1alpha1' 'kind: Job' "spec: {tasks: [$(lines 513 "{$pod},")]}"
}

@test "Kubernetes: only what is known to run nothing is passed over" {
	printf '%s\n' 'apiVersion: v1' 'kind: PersistentVolumeClaim' 'spec: {resources: {requests: {storage: 1Gi}}}' >claim
	printf '%s\n' 'apiVersion: v1' 'kind: List' 'items:' '- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}' \
		'- {kind: Pod, spec: {containers: [{resources: {limits: {cpu: 2}}}]}}' >list
	gives '{"vcpus":2}' rc-parse claim list claim
	rejects 'only objects that run nothing' rc-parse claim
	rejects 'the kind SparkApplication' rc-parse - list <<<$'apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication'
	gives '{"vcpus":3}' yaml 'apiVersion: serving.knative.dev/v1' 'kind: Service' \
		'spec: {template: {spec: {containers: [{resources: {limits: {cpu: 3}}}]}}}'
}

@test "a list is told from its first item, also if that has an anchor or braces" {
	gives $'{"vcpus":2}\n{"vcpus":2}' rc-parse <<<$'- &a {vcpus: 2}\n- *a'
	gives '{"vcpus":2}' rc-parse <<<'- {vcpus: 2}'
}
