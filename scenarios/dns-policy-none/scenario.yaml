description: A rollout sets dnsPolicy None with a resolver that does not exist, so no Service name resolves.
namespace: meters
steps:
  - { apply: manifests.yaml }
  - ready: [deploy/readings, deploy/poller]
  - patch: deploy/poller
    with:
      spec:
        template:
          spec:
            dnsPolicy: None
            dnsConfig:
              nameservers: [127.0.0.53]
  - { ready: deploy/poller }
  - wait: { pods: poller, log: bad address, times: 6 }
investigate: deploy/poller
expect:
  status: concluded
  findings:
    - object: Deployment/poller
      cause: dns-policy-wrong
      change: { field: dnsPolicy, from: ClusterFirst, to: None }
