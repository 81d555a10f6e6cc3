description: A StatefulSet's bad image is corrected, but the controller waits for the broken pod and never replaces it.
namespace: accounts-due
steps:
  - apply: manifests.yaml
  - ready: sts/journal
  - kubectl: set image sts/journal journal=busybox:1.63
  - wait: { pods: journal, state: ImagePullBackOff }
  - kubectl: set image sts/journal journal=busybox:1.37
  - sleep: 20
expect:
  status: concluded
  findings:
    - object: StatefulSet/journal
      cause: statefulset-rollout-stuck
      mentions: [journal-1, delete]
