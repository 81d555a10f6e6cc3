description: A rollout misspells the host of a dependency. The pods stay ready, and only their log shows it.
namespace: tours
steps:
  - { apply: manifests.yaml }
  - ready: [deploy/rates, deploy/planner]
  - { kubectl: "set env deploy/planner RATES_URL=http://rate-s" }
  - { ready: deploy/planner }
  - wait: { pods: planner, log: bad address, times: 8 }
investigate: deploy/planner
expect:
  status: concluded
  findings:
    - object: Deployment/planner
      cause: dependency-address-wrong
      mentions: [rate-s, Call rates]
      change: { field: RATES_URL, from: "http://rates", to: "http://rate-s" }
