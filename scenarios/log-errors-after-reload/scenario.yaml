description: A reload drops a tax table. One error says so, and a flood of vaguer ones follows.
namespace: tariffs
steps:
  - apply: manifests.yaml
  - ready: deploy/quoter
  - wait: { pods: quoter, log: "quote 420" }
investigate: deploy/quoter
expect:
  status: concluded
  findings:
    - object: Deployment/quoter
      cause: errors-in-log
      mentions: ["eu-standard", "reloaded rules"]
      change: null
