description: An init container has finished, and a native sidecar keeps running, as it should.
namespace: chat
steps:
  - apply: manifests.yaml
  - ready: deploy/chat
expect: { status: healthy }
