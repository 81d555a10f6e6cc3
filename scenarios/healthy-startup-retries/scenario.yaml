description: A worker cannot reach its database at first, connects, and then works with the odd retry.
namespace: stocktake
steps:
  - apply: manifests.yaml
  - ready: deploy/counter
  - wait: { pods: counter, log: "shelf 300" }
investigate: deploy/counter
expect:
  status: healthy
