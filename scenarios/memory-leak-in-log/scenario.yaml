description: An app is killed again and again. There is no Prometheus, but its own statistics show the heap growing.
namespace: streaming
steps:
  - apply: manifests.yaml
  - wait: { pods: gateway, restarts: 2, state: OOMKilled }
investigate: deploy/gateway
expect:
  status: concluded
  findings:
    - object: Deployment/gateway
      cause: memory-leak
      mentions: [64Mi, heap=]
