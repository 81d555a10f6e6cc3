description: A hardening rollout makes the root file system read-only, and the app writes its cache there.
namespace: thumbs
steps:
  - { apply: manifests.yaml }
  - { ready: deploy/resizer }
  - patch: deploy/resizer
    with:
      spec:
        template:
          spec:
            containers:
              - name: resizer
                securityContext: { readOnlyRootFilesystem: true }
  - wait: { pods: resizer, restarts: 2 }
investigate: deploy/resizer
expect:
  status: concluded
  findings:
    - object: Deployment/resizer
      cause: read-only-filesystem
      mentions: /var/cache
      change: { field: readOnlyRootFilesystem, to: "true" }
