description: A Flux GitRepository names a branch that does not exist, and two Kustomizations wait behind it.
namespace: delivery
written: The lab does not run Flux.
expect:
  status: concluded
  findings:
    - object: GitRepository/fleet
      cause: flux-source-failed
      mentions: refs/heads/mian
      affected: [Kustomization/platform, Kustomization/apps]
