apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: { name: fleet, namespace: delivery, generation: 1, creationTimestamp: "2026-02-01T09:00:00Z" }
spec: { url: "https://git.example.com/ops/fleet", ref: { branch: mian } }
status:
  observedGeneration: -1
  conditions:
    - { type: Reconciling, status: "True", reason: ProgressingWithRetry, observedGeneration: 1 }
    - type: Ready
      status: "False"
      reason: GitOperationFailed
      message: 'failed to checkout and determine revision: couldn''t find remote ref "refs/heads/mian"'
      observedGeneration: 1
      lastTransitionTime: "2026-02-01T09:00:05Z"
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: platform, namespace: delivery, creationTimestamp: "2026-02-01T09:00:00Z" }
spec: { path: ./platform, sourceRef: { kind: GitRepository, name: fleet } }
status:
  conditions:
    - { type: Ready, status: "False", reason: ArtifactFailed, message: "Source artifact not found, retrying in 30s" }
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: apps, namespace: delivery, creationTimestamp: "2026-02-01T09:00:00Z" }
spec: { path: ./apps, sourceRef: { kind: GitRepository, name: fleet }, dependsOn: [{ name: platform }] }
status:
  conditions:
    - type: Ready
      status: "False"
      reason: DependencyNotReady
      message: dependency 'delivery/platform' is not ready
      lastTransitionTime: "2026-02-01T09:20:00Z"
