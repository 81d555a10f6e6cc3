apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: loyalty, namespace: argocd }
spec:
  project: default
  source: { repoURL: "file:///srv/git/loyalty", path: deploy, targetRevision: main }
  destination: { server: "https://kubernetes.default.svc", namespace: loyalty-club }
