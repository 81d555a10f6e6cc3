description: A rollout makes a container privileged in a namespace that enforces the baseline standard.
namespace: telemetry
steps:
  - kubectl: label namespace telemetry pod-security.kubernetes.io/enforce=baseline
  - apply: manifests.yaml
  - ready: deploy/agent
  - patch: deploy/agent
    with: [{ op: add, path: /spec/template/spec/containers/0/securityContext, value: { privileged: true } }]
  - wait: { event: FailedCreate.*PodSecurity }
  - sleep: 5
expect:
  status: concluded
  findings:
    - object: Deployment/agent
      cause: pod-security-denied
      mentions: [baseline, privileged]
      change: { field: securityContext }
