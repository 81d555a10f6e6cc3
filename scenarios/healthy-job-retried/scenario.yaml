description: A Job fails twice and then completes. Its failed pods remain.
namespace: etl
steps:
  - apply: manifests.yaml
  - kubectl: wait job/load --for=jsonpath={.status.failed}=2 --timeout=240s
  - patch: configmap/upstream
    with: { data: { state: idle } }
  - kubectl: wait job/load --for=condition=Complete --timeout=240s
expect: { status: healthy }
