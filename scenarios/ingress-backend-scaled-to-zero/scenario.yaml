description: The Deployment behind a public Ingress is scaled to zero.
namespace: knowledge
steps:
  - apply: manifests.yaml
  - ready: deploy/wiki
  - kubectl: scale deploy/wiki --replicas=0
  - kubectl: wait pod -l app=wiki --for=delete --timeout=120s
investigate: ingress/docs
expect:
  status: concluded
  findings:
    - object: Deployment/wiki
      cause: scaled-to-zero
      affected: Ingress/docs
