description: After a flag is turned on, one endpoint answers 500 while the others work.
namespace: storefronts
steps:
  - apply: manifests.yaml
  - ready: deploy/edge
  - wait: { pods: edge, log: "500 500" }
investigate: deploy/edge
expect:
  status: concluded
  findings:
    - object: Deployment/edge
      cause: errors-in-log
      mentions: ["/pay", "one-click-pay"]
      change: null
