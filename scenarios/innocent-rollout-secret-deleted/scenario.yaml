description: A Secret is deleted while the app runs. A rollout that only raises the log level brings the fault to light,
  and must not be blamed.
namespace: notify
steps:
  - kubectl: create secret generic push-gateway --from-literal=REGION=eu
  - apply: manifests.yaml
  - ready: deploy/pusher
  - kubectl: delete secret push-gateway
  - kubectl: set env deploy/pusher LOG_LEVEL=debug
  - wait: { pods: pusher, state: CreateContainerConfigError }
investigate: deploy/pusher
expect:
  status: concluded
  findings:
    - object: Deployment/pusher
      cause: secret-missing
      mentions: push-gateway
      change: null
