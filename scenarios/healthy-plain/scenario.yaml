description: A Deployment, a StatefulSet and a DaemonSet, all ready, after a rollout that went well.
namespace: blog
steps:
  - apply: manifests.yaml
  - ready: [deploy/blog, sts/store, ds/agent]
  - kubectl: set image deploy/blog blog=busybox:1.37
  - ready: deploy/blog
  - sleep: 5
expect: { status: healthy }
