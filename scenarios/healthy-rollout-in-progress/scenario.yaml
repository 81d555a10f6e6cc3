description: "A rollout is under way: the new pod is within its initial readiness delay, and the old ones serve."
namespace: forum
steps:
  - apply: manifests.yaml
  - ready: deploy/forum
  - patch: deploy/forum
    with:
      spec:
        template:
          metadata: { labels: { version: v2 } }
          spec: { containers: [{ name: forum, image: busybox:1.37, readinessProbe: { initialDelaySeconds: 90 } }] }
  - wait: { pods: version=v2, log: listening }
  - wait: { pods: version=v2, state: Running }
expect: { status: healthy }
