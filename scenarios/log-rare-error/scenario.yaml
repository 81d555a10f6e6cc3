description: One line in 100,000 reports a damaged ledger segment.
namespace: journals
steps:
  - apply: manifests.yaml
  - ready: deploy/appender
  - wait: { pods: appender, log: "checkpoint taken" }
investigate: deploy/appender
expect:
  status: concluded
  findings:
    - object: Deployment/appender
      mentions: ["segment 0412"]
      change: null
