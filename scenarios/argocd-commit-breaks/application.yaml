apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: wishlist
  namespace: argocd
spec:
  project: default
  source: { repoURL: "file:///run/repositories/wishlist", path: ., targetRevision: main }
  destination: { server: "https://kubernetes.default.svc", namespace: gift-lists }
  syncPolicy: { automated: { selfHeal: true } }
