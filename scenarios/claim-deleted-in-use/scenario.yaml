description: A claim is deleted while a pod still mounts it.
namespace: minutes
steps:
  - apply: manifests.yaml
  - ready: deploy/scribe
  - kubectl: delete pvc notes --wait=false
  - sleep: 45
investigate: namespace
expect:
  status: concluded
  findings:
    - object: PersistentVolumeClaim/notes
      cause: deletion-stuck
      mentions: [pvc-protection, scribe]
