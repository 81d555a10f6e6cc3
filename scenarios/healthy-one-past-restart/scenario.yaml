description: A container failed once at its first start, and has been ready since.
namespace: calendar
steps:
  - apply: manifests.yaml
  - wait: { pods: calendar, restarts: 1 }
  - ready: deploy/calendar
  - sleep: 130
expect: { status: healthy }
