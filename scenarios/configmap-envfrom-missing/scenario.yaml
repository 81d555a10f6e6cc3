description: A new Deployment takes its environment from a ConfigMap that was never created.
namespace: loyalty
steps:
  - apply: manifests.yaml
  - wait: { pods: points, state: CreateContainerConfigError }
expect:
  status: concluded
  findings:
    - object: Deployment/points
      cause: configmap-missing
      mentions: points-settings
      change: null
