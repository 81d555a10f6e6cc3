description: A pod with no owner panics at start.
namespace: sandbox
steps:
  - apply: manifests.yaml
  - wait: { pods: collector, restarts: 2 }
investigate: pod/collector
expect:
  status: concluded
  findings:
    - object: Pod/collector
      cause: app-crash
      mentions: assignment to entry in nil map
      change: null
