description: A controller lists ConfigMaps, and its Role only lets it get them.
namespace: fleet-ops
steps:
  - { apply: manifests.yaml }
  - wait: { pods: syncer, restarts: 2 }
investigate: deploy/syncer
expect:
  status: concluded
  findings:
    - object: Role/syncer
      cause: rbac-denied
      mentions: [list, configmaps]
      affected: Deployment/syncer
