description: A bad rollout was undone. Its warning events remain, but nothing is wrong now.
namespace: news
steps:
  - apply: manifests.yaml
  - ready: deploy/news
  - kubectl: set image deploy/news news=registry.corp.example/news:9
  - wait: { pods: news, state: ImagePullBackOff }
  - kubectl: rollout undo deploy/news
  - ready: deploy/news
  - kubectl: wait pod --field-selector=status.phase=Pending --for=delete --timeout=120s
  - sleep: 5
expect: { status: healthy }
