description: A key that a working Deployment needs is renamed in its ConfigMap, and the pod is replaced.
namespace: newsletter
steps:
  - apply: manifests.yaml
  - ready: deploy/mailer
  - sleep: 5
  - patch: cm/mailer
    with:
      data:
        smtp-host: null
        smtp_host: relay.example
  - kubectl: delete pods --all
  - wait:
      pods: mailer
      state: CreateContainerConfigError
investigate: deploy/mailer
expect:
  status: concluded
  findings:
    - object: ConfigMap/mailer
      cause: configmap-key-missing
      mentions:
        - smtp-host
        - smtp_host
      affected: Deployment/mailer
      change:
        field: data.smtp-host
        to: null
