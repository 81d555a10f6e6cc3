# shellcheck shell=bash
# Adds Argo CD's controller and repo server.

# The Applications go with their CRD. What they deployed stays.
remove_argocd() {
  local name
  for name in argocd-{controller,repo-server,redis}; do
    if [ -e "$RUN/svc/$name" ]; then stop_service "$name"; fi
  done
  k delete --ignore-not-found crd/{applications,appprojects,applicationsets}.argoproj.io >/dev/null
  say "Argo CD is stopped"
}

cmd_argocd() {
  local c=$LAB_DIR/conda-argocd/bin d=$RUN/argocd
  need_up
  case ${1:-} in '') ;; off) remove_argocd; return ;; *) die "usage: lab argocd [off]" ;; esac
  conda_env conda-argocd argocd-cli=3.4 redis-server
  ln -sf "$c/argocd" "$BIN/"
  k apply -f "$SRC/config/argocd.yaml" >/dev/null
  k wait --for condition=Established crd/{applications,appprojects,applicationsets}.argoproj.io >/dev/null
  k apply -f - >/dev/null <<E
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
E
  mkdir -p "$d"
  local env=(env ARGOCD_GPG_ENABLED=false ARGOCD_FAKE_IN_CLUSTER=true KUBECONFIG="$RUN/argocd.kubeconfig"
    ARGOCD_TLS_DATA_PATH="$d" ARGOCD_SSH_DATA_PATH="$d" ARGOCD_PLUGINSOCKFILEPATH="$d"
    ARGOCD_RECONCILIATION_TIMEOUT=10s ARGOCD_RECONCILIATION_JITTER=0s)
  service lab argocd-redis "$c/redis-server" --bind $INNER --protected-mode no --save '' --dir "$d"
  service lab argocd-repo-server "${env[@]}" ARGOCD_BINARY_NAME=argocd-repo-server "$c/argocd" \
    --address $INNER --port 8081 --metrics-address $INNER --redis $INNER:6379
  wait_for 60 argocd-repo-server inside curl -fsS -m 2 http://$INNER:8084/healthz
  service lab argocd-controller "${env[@]}" ARGOCD_BINARY_NAME=argocd-application-controller "$c/argocd" \
    --namespace argocd --repo-server $INNER:8081 --redis $INNER:6379 --metrics-port 18082
  wait_for 60 argocd-controller inside curl -fsS -m 2 http://$INNER:18082/healthz
  say "Argo CD is running; use file:///path/to/repo as an Application's repoURL"
}
