description: Of three containers in a pod, only the last runs out of memory.
namespace: reports
steps:
  - apply: manifests.yaml
  - wait: { pods: renderer, restarts: 2, state: OOMKilled }
expect:
  status: concluded
  findings:
    - object: Deployment/renderer
      cause: oom-killed
      mentions: [rasterizer, 40Mi, warming cache]
      change: null
