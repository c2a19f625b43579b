# A service, a JobSet and a Ray job.
apiVersion: v1
kind: Service
spec: {ports: [{port: 80}]}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
spec:
  replicatedJobs:
  - template:
      spec:
        activeDeadlineSeconds: 60
        template: &small
          spec:
            containers:
            - resources:
                requests: &base {cpu: 1500m, memory: 1Gi}
  - replicas: 3
    template:
      spec:
        parallelism: 4
        completions: 2
        template:
          spec:
            containers:
            - resources:
                limits: {<<: *base, cpu: 4, nvidia.com/gpu: 2}
  - replicas: 0
    template: {spec: {template: *small}}
---
apiVersion: ray.io/v1
kind: RayJob
spec:
  activeDeadlineSeconds: 600
  rayClusterSpec:
    headGroupSpec:
      template: &pod
        spec: {containers: [{resources: {limits: {cpu: 2, ephemeral-storage: 1G}}}]}
    workerGroupSpecs:
    - {replicas: 9, maxReplicas: 5, numOfHosts: 2, template: *pod}
    - {minReplicas: 3, template: *pod}
    - {replicas: 7, suspend: true, template: *pod}
    - {maxReplicas: 7, template: *pod}
