description: A rollout reads a key that the ConfigMap spells differently.
namespace: stock
steps:
  - apply: manifests.yaml
  - ready: deploy/stock
  - patch: deploy/stock
    with:
      - op: replace
        path: /spec/template/spec/containers/0/env/0/valueFrom/configMapKeyRef/key
        value: warehouse-id
  - wait: { pods: stock, state: CreateContainerConfigError }
investigate: deploy/stock
expect:
  status: concluded
  findings:
    - object: Deployment/stock
      cause: configmap-key-missing
      mentions: [stock-settings, warehouse-id, warehouse_id]
      change: { field: WAREHOUSE }
