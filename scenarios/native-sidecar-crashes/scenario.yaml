description: A rollout gives a native sidecar a mode that it does not know. The main container is fine.
namespace: tracking
steps:
  - apply: manifests.yaml
  - ready: deploy/tracker
  - patch: deploy/tracker
    with: [{ op: replace, path: /spec/template/spec/initContainers/0/env/0/value, value: mutual }]
  - wait: { pods: tracker, restarts: 2 }
investigate: deploy/tracker
expect:
  status: concluded
  findings:
    - object: Deployment/tracker
      cause: sidecar-failing
      mentions: [proxy, unsupported mode]
      change: { field: PROXY_MODE, from: strict, to: mutual }
