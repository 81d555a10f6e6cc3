description: An ExternalName Service, and a Service without a selector whose endpoints are kept by hand.
namespace: legacy
steps:
  - apply: manifests.yaml
  - ready: deploy/bridge
expect: { status: healthy }
