description: A liveness command checks a file that the app never writes. The kill ends in exit 137, which is not an OOM kill.
namespace: queue
steps:
  - apply: manifests.yaml
  - wait: { pods: consumer, restarts: 3 }
  - wait: { event: Liveness probe failed, times: 4 }
expect:
  status: concluded
  findings:
    - object: Deployment/consumer
      cause: liveness-probe-failing
      mentions: /tmp/healthy
      omits: OOMKilled
      change: null
