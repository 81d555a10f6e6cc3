description: An app keeps a little more each second until it is killed, and logs nothing about it.
namespace: parcels
prometheus: true
steps:
  - apply: manifests.yaml
  - wait: { pods: tracker, restarts: 1, state: OOMKilled }
investigate: deploy/tracker
expect:
  status: concluded
  findings:
    - object: Deployment/tracker
      cause: memory-leak
      mentions: [96Mi, climbed steadily]
