description: An init container waits for a database by a name that no Service has.
namespace: grades
steps:
  - { apply: manifests.yaml }
  - { ready: deploy/gradebook-db }
  - { sleep: 25 }
investigate: deploy/gradebook
expect:
  status: concluded
  findings:
    - object: Deployment/gradebook
      cause: dependency-address-wrong
      mentions: [gradebook-database, gradebook-db]
