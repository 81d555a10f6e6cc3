description: Two Deployments in one namespace fail for reasons of their own. The one that is wholly down comes first.
namespace: travel
steps:
  - apply: manifests.yaml
  - ready: deploy/hotels
  - kubectl: set image deploy/hotels hotels=Travel/Hotels:2.0
  - wait: { pods: hotels, state: InvalidImageName }
  - wait: { pods: booking, restarts: 2 }
expect:
  status: concluded
  findings:
    - object: Deployment/booking
      cause: app-crash
      mentions: fare table is empty
      change: null
    - object: Deployment/hotels
      cause: image-name-invalid
      change: { field: image }
