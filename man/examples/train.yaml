apiVersion: kubeflow.org/v1
kind: PyTorchJob
spec:
  pytorchReplicaSpecs:
    Master:
      template:
        spec:
          containers:
          - resources:
              requests: {cpu: 500m, memory: 1Gi}
    Worker:
      replicas: 4
      template:
        spec:
          containers:
          - resources:
              limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}
