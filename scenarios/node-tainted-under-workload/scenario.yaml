description: The node is tainted while a workload runs on it, and its next pod has nowhere to go.
namespace: rosters
exclusive: true
cleanup:
  - kubectl: taint node lab-node team-
steps:
  - apply: manifests.yaml
  - ready: deploy/planner
  - kubectl: taint node lab-node team=vision:NoSchedule
  - kubectl: delete pod -l app=planner
  - wait: { event: FailedScheduling }
investigate: deploy/planner
expect:
  status: concluded
  findings:
    - object: Node/lab-node
      cause: node-tainted
      mentions: team=vision
      affected: Deployment/planner
