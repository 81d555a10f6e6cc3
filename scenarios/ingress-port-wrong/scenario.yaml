description: An Ingress names the container's port where the Service's port belongs.
namespace: customer-care
steps:
  - apply: manifests.yaml
  - ready: deploy/helpdesk
expect:
  status: concluded
  findings:
    - object: Ingress/support
      cause: ingress-port-missing
      mentions: ["8080", helpdesk]
