description: A paused Deployment with nothing to roll out, a suspended CronJob, a full quota that refuses nothing, a strict budget with no drain, and an Ingress host with no paths.
namespace: intranet
steps:
  - apply: manifests.yaml
  - ready: deploy/portal
  - kubectl: rollout pause deploy/portal
  - sleep: 5
expect: { status: healthy }
