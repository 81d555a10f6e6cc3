description: Somebody deletes the Service in front of a healthy backend.
namespace: couriers
steps:
  - { apply: manifests.yaml }
  - ready: [deploy/labels, deploy/packer]
  - { sleep: 5 }
  - { kubectl: delete service labels }
  - wait: { pods: packer, log: bad address, times: 8 }
investigate: deploy/packer
expect:
  status: concluded
  findings:
    - { object: Service/labels, cause: service-missing, affected: Deployment/packer }
