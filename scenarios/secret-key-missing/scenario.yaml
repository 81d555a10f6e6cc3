description: The Secret exists, but lacks the key that the pod reads.
namespace: accounts
steps:
  - kubectl: create secret generic accounts-db --from-literal=user=accounts
  - apply: manifests.yaml
  - wait: { pods: accounts, state: CreateContainerConfigError }
investigate: deploy/accounts
expect:
  status: concluded
  findings:
    - object: Deployment/accounts
      cause: secret-key-missing
      mentions: [accounts-db, username]
      change: null
