description: A Service sends traffic to 8081 while its ready pods listen on 8080, so its caller is refused.
namespace: lockers
steps:
  - { apply: manifests.yaml }
  - ready: [deploy/codes, deploy/kiosk]
  - wait: { pods: kiosk, log: refused, times: 8 }
investigate: deploy/kiosk
expect:
  status: concluded
  findings:
    - object: Service/codes
      cause: service-target-port-wrong
      mentions: [8081, 8080]
      affected: Deployment/kiosk
