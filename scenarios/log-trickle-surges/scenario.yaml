description: A failure that was always there at a low rate suddenly hits half the messages.
namespace: mailers
steps:
  - apply: manifests.yaml
  - ready: deploy/courier
  - wait: { pods: courier, log: "message 900" }
investigate: deploy/courier
expect:
  status: concluded
  findings:
    - object: Deployment/courier
      cause: errors-in-log
      mentions: ["could not render", "strict mode"]
      change: null
