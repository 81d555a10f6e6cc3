description: A preview environment is scaled to zero on purpose, and its Service has no endpoints.
namespace: preview
steps:
  - apply: manifests.yaml
  - ready: deploy/storefront
  - kubectl: scale deploy/storefront --replicas=0
  - kubectl: wait pod -l app=storefront --for=delete --timeout=120s
expect: { status: healthy }
