description: Offsets and totals rise, the heap saws, and a cache warms up.
namespace: clicks
steps:
  - apply: manifests.yaml
  - ready: deploy/tallier
  - wait: { pods: tallier, log: "uptime=1200s" }
investigate: deploy/tallier
expect:
  status: healthy
