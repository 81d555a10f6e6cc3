# shellcheck shell=bash
# Starts, stops and describes the lab.

node_ready() { [ "$(k get node $NODE -o 'jsonpath={.status.conditions[?(@.type=="Ready")].status}{.spec.taints}')" = True ]; }
dns_ready() { inside "$LAB_DIR/deb/bin/busybox" nslookup -type=a kubernetes.default.svc.cluster.local $DNS_IP; }
monitoring_ready() { get "http://127.0.0.1:$PROM_PORT/-/ready" && get "http://127.0.0.1:$AM_PORT/-/ready"; }
scraping() { get "http://127.0.0.1:$PROM_PORT/api/v1/query?query=kube_node_info" | grep $NODE; }
answers() { k get --raw /readyz && monitoring_ready; }

cmd_up() {
  local p=$RUN/pki e=$RUN/etc t0=$SECONDS node port f
  if alive && [ -e "$RUN/ready" ]; then
    if (load_ports; wait_for 30 init answers) 2>/dev/null; then say "already up"; return; fi
    say "running but not answering; starting afresh"
  fi
  [ -d /sys/fs/cgroup/memory ] || die "needs cgroup v1 (/sys/fs/cgroup/memory is missing)"
  cmd_down
  cmd_install
  for port in "$API_PORT" "$PROM_PORT" "$AM_PORT"; do
    if [ -n "$(ss -Hltn "sport = :$port")" ]; then
      die "port $port is taken; set LAB_API_PORT, LAB_PROMETHEUS_PORT or LAB_ALERTMANAGER_PORT"
    fi
  done
  say "starting"
  rm -rf "$LOG"; write_config
  node=$(node -p process.execPath)

  # The lab gets an empty environment, so it knows of no proxy either.
  (cd / && setsid -f unshare --pid --mount --uts --ipc --fork --kill-child \
    env -i LAB_DIR="$LAB_DIR" PATH="$SBIN:$BIN:$SYS_PATH" HOME="$RUN/home" TMPDIR="$RUN/tmp" \
    bash "$RUN/self/lab" _boot </dev/null >"$LOG/init.log" 2>&1 9>&-)
  wait_for 15 init test -e "$RUN/booted"
  alive || die "the init ended; see $LOG/init.log"

  service lab etcd etcd --data-dir /run/etcd --logger zap --listen-client-urls http://$INNER:2379 \
    --advertise-client-urls http://$INNER:2379 --listen-peer-urls http://$INNER:2380
  service lab kube-apiserver kube-apiserver --etcd-servers http://$INNER:2379 \
    --bind-address $NODE_IP --advertise-address $NODE_IP --service-cluster-ip-range $SVC_CIDR \
    --tls-cert-file "$p/server.crt" --tls-private-key-file "$p/server.key" --client-ca-file "$p/ca.crt" \
    --token-auth-file "$p/tokens.csv" --authorization-mode Node,RBAC --allow-privileged \
    --enable-admission-plugins NodeRestriction,PodSecurity \
    --service-account-issuer https://kubernetes.default.svc.cluster.local \
    --service-account-key-file "$p/sa.key" --service-account-signing-key-file "$p/sa.key" \
    --kubelet-client-certificate "$p/kubelet-client.crt" --kubelet-client-key "$p/kubelet-client.key" \
    --kubelet-certificate-authority "$p/ca.crt" --kubelet-preferred-address-types InternalIP \
    --audit-policy-file "$e/audit.yaml" --audit-log-path "$LOG/audit.log" --audit-log-maxsize 500 --audit-log-maxbackup 1
  service lab containerd containerd --config "$e/containerd.toml"
  service host relay-host "$node" "$RUN/self/relay.cjs" 127.0.0.1:"$API_PORT" /run/lab/api \
    127.0.0.1:"$PROM_PORT" /run/lab/prometheus 127.0.0.1:"$AM_PORT" /run/lab/alertmanager
  service lab relay-lab "$node" "$RUN/self/relay.cjs" /run/lab/api $NODE_IP:6443 \
    /run/lab/prometheus $NODE_IP:9090 /run/lab/alertmanager $NODE_IP:9093
  service lab alertmanager prometheus-alertmanager --config.file "$e/alertmanager.yml" --storage.path "$RUN/alertmanager" \
    --web.listen-address $NODE_IP:9093 --web.external-url "http://127.0.0.1:$AM_PORT" --cluster.listen-address=

  wait_for 30 containerd inside ctr --connect-timeout 1s version
  for f in "$IMG"/*.tar; do import_image "$f" >/dev/null; done
  wait_for 120 kube-apiserver k get --raw /readyz

  service lab kube-controller-manager kube-controller-manager --kubeconfig "$RUN/controller-manager.kubeconfig" \
    --leader-elect=false --secure-port 0 --use-service-account-credentials --root-ca-file "$p/ca.crt" \
    --service-account-private-key-file "$p/sa.key" --flex-volume-plugin-dir /var/lib/kubelet/volume-plugins \
    --kube-api-qps 100 --kube-api-burst 200
  service lab kube-scheduler kube-scheduler --kubeconfig "$RUN/scheduler.kubeconfig" --leader-elect=false --secure-port 0
  service lab kubelet kubelet --config "$e/kubelet.yaml" --kubeconfig "$RUN/kubelet.kubeconfig" --node-ip $NODE_IP
  sed "s|@NODE_IP@|$NODE_IP|g; s|@DNS_IP@|$DNS_IP|g" "$SRC/config/cluster.yaml" | k apply -f - >/dev/null
  kubeconfig "$RUN/readonly.kubeconfig" "https://127.0.0.1:$API_PORT" "$(k -n lab-system create token readonly --duration 720h)"
  service lab state-metrics "$node" "$RUN/self/state-metrics.cjs" https://$NODE_IP:6443 "$p/ca.crt" "$p/monitoring.token" $INNER 8080
  wait_for 90 kubelet k get node $NODE
  service lab kube-proxy kube-proxy --config "$e/kube-proxy.yaml"
  service lab prometheus prometheus --config.file "$e/prometheus.yml" --storage.tsdb.path "$RUN/prometheus" \
    --storage.tsdb.retention.time 1d --web.listen-address $NODE_IP:9090 --web.enable-lifecycle \
    --web.external-url "http://127.0.0.1:$PROM_PORT"
  wait_for 120 kubelet node_ready
  wait_for 60 kube-controller-manager k get serviceaccount default
  wait_for 120 kube-proxy dns_ready
  wait_for 60 prometheus monitoring_ready
  wait_for 60 prometheus scraping
  touch "$RUN/ready"
  say "up in $((SECONDS - t0)) s; next: eval \"\$($SRC/lab env)\""
}

cmd_down() {
  local dir
  if alive; then
    kill -KILL "$INIT"
    wait_for 60 init eval '! alive'
    say "stopped"
  fi
  if [ -f "$RUN/cgroups" ]; then
    while read -r dir; do
      if [[ $dir = /sys/fs/cgroup/*/lookout-lab-* && -d $dir ]]; then
        (wait_for 10 init find "$dir" -depth -type d -delete) 2>/dev/null || say "could not remove $dir"
      fi
    done <"$RUN/cgroups"
  fi
  if [ -e "$RUN/self/lab" ] || [ -d "$RUN/pki" ]; then rm -rf --one-file-system "$RUN"; fi
}

cmd_env() {
  load_ports
  printf 'export %s=%q\n' KUBECONFIG "$RUN/admin.kubeconfig" LAB_READONLY_KUBECONFIG "$RUN/readonly.kubeconfig" \
    PROMETHEUS_URL "http://127.0.0.1:$PROM_PORT" ALERTMANAGER_URL "http://127.0.0.1:$AM_PORT" \
    LAB_AUDIT_LOG "$LOG/audit.log" LAB_NODE_IP $NODE_IP LAB_DIR "$LAB_DIR"
  printf 'export PATH=%q:"$PATH"\n' "$BIN"
}

cmd_status() {
  local f name state bad=0
  alive || { echo "lab: down"; exit 1; }
  load_ports
  for f in "$RUN"/svc/*.pid; do
    name=$(basename "$f" .pid)
    if [ -d "/proc/$INIT/root/proc/$(cat "$f")" ]; then state=running; else state=DOWN bad=1; fi
    printf '%-28s %-8s restarts: %s\n' "$name" $state "$(grep -c '^lab: .* exited' "$LOG/$name.log" || true)"
  done
  k get node --no-headers || bad=1
  { [ -e "$RUN/ready" ] && node_ready && monitoring_ready; } >/dev/null || bad=1
  get "http://127.0.0.1:$PROM_PORT/api/v1/targets" |
    jq -r '"targets: " + ([.data.activeTargets[] | "\(.scrapePool)=\(.health)"] | join(" "))' || bad=1
  get "http://127.0.0.1:$AM_PORT/api/v2/alerts" | jq -r '"alerts: " + (map(.labels.alertname) | unique | join(" "))' || bad=1
  if ((bad)); then echo "lab: NOT healthy (logs: $LOG)"; exit 1; fi
  echo "lab: up"
}
