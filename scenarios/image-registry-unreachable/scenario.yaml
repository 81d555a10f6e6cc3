description: A rollout moves the image to a registry whose name does not resolve.
namespace: mail
steps:
  - apply: manifests.yaml
  - ready: deploy/mailer
  - kubectl: set image deploy/mailer mailer=registry.corp.example/mail/mailer:5.2
  - wait: { pods: mailer, state: ImagePullBackOff }
  - wait: { event: no such host }
expect:
  status: concluded
  findings:
    - object: Deployment/mailer
      cause: image-registry-unreachable
      mentions: registry.corp.example
      change: { field: image, from: busybox:1.36, to: registry.corp.example/mail/mailer:5.2 }
