description: A working Service's selector is patched to a label that no pod has.
namespace: cartography
steps:
  - apply: manifests.yaml
  - ready: deploy/maps
  - sleep: 5
  - patch: svc/maps
    with:
      spec:
        selector:
          app: map
  - sleep: 3
investigate: svc/maps
expect:
  status: concluded
  findings:
    - object: Service/maps
      change:
        field: selector
