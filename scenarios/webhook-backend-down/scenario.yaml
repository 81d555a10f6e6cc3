description: The backend of an admission webhook is scaled to zero, so a Deployment in another namespace cannot grow.
namespace: [travel, travel-platform]
steps:
  - apply: manifests.yaml
  - { apply: backend.yaml, in: travel-platform }
  - ready: deploy/bookings
  - { kubectl: scale deploy/inspector --replicas=0, in: travel-platform }
  - { kubectl: wait pod -l app=inspector --for=delete --timeout=120s, in: travel-platform }
  - apply: webhook.yaml
  - sleep: 3
  - kubectl: scale deploy/bookings --replicas=2
  - wait: { event: FailedCreate.*failed calling webhook }
  - sleep: 3
investigate: deploy/bookings
expect:
  status: concluded
  findings:
    - object: travel-platform/Deployment/inspector
      cause: scaled-to-zero
      affected: Deployment/bookings
