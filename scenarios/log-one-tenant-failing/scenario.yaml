description: Exports fail for one tenant of six.
namespace: exports
steps:
  - apply: manifests.yaml
  - ready: deploy/exporter
  - wait: { pods: exporter, log: "rowan run=90" }
investigate: deploy/exporter
expect:
  status: concluded
  findings:
    - object: Deployment/exporter
      cause: errors-in-log
      mentions: ["tenant cedar", "cycle"]
      change: null
