description: A rollout adds a variable from a Secret that was never created.
namespace: payments
steps:
  - apply: manifests.yaml
  - ready: deploy/payments
  - patch: deploy/payments
    with:
      - op: add
        path: /spec/template/spec/containers/0/env
        value: [{ name: PSP_API_KEY, valueFrom: { secretKeyRef: { name: psp-live, key: api-key } } }]
  - wait: { pods: payments, state: CreateContainerConfigError }
expect:
  status: concluded
  findings:
    - object: Deployment/payments
      cause: secret-missing
      mentions: psp-live
      change: { field: env }
