description: The log level is edited in a ConfigMap just before a rollout that sets a codec the app lacks.
namespace: image-previews
steps:
  - apply: manifests.yaml
  - ready: deploy/thumbs
  - patch: cm/thumbs
    with:
      data:
        LOG_LEVEL: debug
  - kubectl: set env deploy/thumbs CODEC=avif
  - wait:
      pods: thumbs
      restarts: 2
investigate: deploy/thumbs
expect:
  status: concluded
  findings:
    - object: Deployment/thumbs
      change:
        field: env[CODEC]
        from: webp
        to: avif
