description: One replica of three cannot decode its index.
namespace: lookups
steps:
  - apply: manifests.yaml
  - ready: sts/finder
  - wait: { pods: finder, log: "query 150" }
investigate: sts/finder
expect:
  status: concluded
  findings:
    - object: StatefulSet/finder
      cause: errors-in-log
      mentions: ["only pod finder-1", "segment header"]
      change: null
