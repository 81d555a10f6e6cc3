description: A web server with scanners, rejected input, clients that hang up, and a deprecation warning.
namespace: brochures
steps:
  - apply: manifests.yaml
  - ready: deploy/site
  - wait: { pods: site, log: "200 1300" }
investigate: deploy/site
expect:
  status: healthy
