description: A value in a ConfigMap that two Deployments share stops being a number, and their pods are replaced.
namespace: insurance
steps:
  - apply: manifests.yaml
  - ready:
      - deploy/quotes
      - deploy/claims
  - patch: cm/common
    with:
      data:
        POOL_SIZE: 2O
  - kubectl: delete pods --all
  - wait:
      pods: quotes
      restarts: 2
  - wait:
      pods: claims
      restarts: 2
investigate: deploy/quotes
expect:
  status: concluded
  findings:
    - object: ConfigMap/common
      cause: configmap-content-wrong
      mentions:
        - POOL_SIZE
        - 2O
      affected:
        - Deployment/quotes
        - Deployment/claims
      change:
        field: data.POOL_SIZE
        to: 2O
