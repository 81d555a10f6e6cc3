description: An Argo CD Application points at a repository that is not there.
namespace: loyalty-club
include: argocd
steps:
  - lab: argocd
  - { apply: manifests.yaml, in: argocd }
  - kubectl: wait application/loyalty --for=jsonpath={.status.conditions[0].type}=ComparisonError --timeout=120s
    in: argocd
cleanup:
  - { kubectl: delete application/loyalty --ignore-not-found, in: argocd }
investigate: argocd/application/loyalty
expect:
  status: concluded
  findings:
    - object: Application/loyalty
      cause: argocd-comparison-error
      mentions: repository not found
