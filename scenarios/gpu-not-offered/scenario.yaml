description: A Job asks for a GPU, and no node has one.
namespace: training
steps:
  - apply: manifests.yaml
  - wait: { event: FailedScheduling }
  - sleep: 20
expect:
  status: concluded
  findings:
    - object: Job/finetune
      cause: insufficient-resources
      mentions: nvidia.com/gpu
      change: null
