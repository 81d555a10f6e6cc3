description: The init container that migrates the schema fails, so the app never starts.
namespace: billing
steps:
  - apply: manifests.yaml
  - wait: { pods: invoices, restarts: 2 }
expect:
  status: concluded
  findings:
    - object: Deployment/invoices
      cause: init-container-failing
      mentions: [migrate, already exists]
      affected: [Service/invoices]
      change: null
