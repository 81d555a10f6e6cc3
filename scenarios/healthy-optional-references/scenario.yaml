description: A ConfigMap, a Secret and a key are absent, but every reference to them is optional.
namespace: flags
steps:
  - apply: manifests.yaml
  - ready: deploy/flags
expect: { status: healthy }
