# shellcheck shell=bash
# Writes one cluster's certificates, accounts and configuration files.

cert() { # NAME SUBJECT EXTENSIONS
  local p=$RUN/pki
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "$p/$1.key" -subj "$2" 2>/dev/null |
    openssl x509 -req -CA "$p/ca.crt" -CAkey "$p/ca.key" -days 365 -extfile <(printf '%b\n' "$3") -out "$p/$1.crt" 2>/dev/null
}

kubeconfig() { # FILE SERVER TOKEN
  jq -n --arg server "$2" --arg token "$3" --arg ca "$(base64 -w0 "$RUN/pki/ca.crt")" '{apiVersion: "v1", kind: "Config",
    clusters: [{name: "lab", cluster: {server: $server, "certificate-authority-data": $ca}}],
    users: [{name: "lab", user: {token: $token}}],
    contexts: [{name: "lab", context: {cluster: "lab", user: "lab"}}], "current-context": "lab"}' >"$1"
  chmod 600 "$1"
}

account() { # NAME USER GROUP [SERVER]
  local token; token=$(openssl rand -hex 24)
  printf %s "$token" >"$RUN/pki/$1.token"
  echo "$token,$2,$1,$3" >>"$RUN/pki/tokens.csv"
  kubeconfig "$RUN/$1.kubeconfig" "${4:-https://$NODE_IP:6443}" "$token"
}

alertmanager_config() { # [URL [TOKEN]]
  jq -n --arg url "${1:-}" --arg token "${2:-}" '{
    route: {receiver: "webhook", group_by: ["namespace", "alertname"], group_wait: "2s", group_interval: "5s",
      repeat_interval: "1h", routes: [{matchers: ["alertname=Watchdog"], receiver: "none"}]},
    receivers: [{name: "none"}, {name: "webhook", webhook_configs: (if $url == "" then [] else
      [{url: $url, send_resolved: true} + if $token == "" then {} else
        {http_config: {authorization: {type: "Bearer", credentials: $token}}} end] end)}]}'
}

write_config() {
  local p=$RUN/pki e=$RUN/etc
  mkdir -p "$p" "$e/cni" "$RUN"/{svc,rules,var-lib,tmp,home,self} "$LOG/node"; chmod 700 "$RUN"
  # The lab runs from a copy, so that it outlives a change of branch or a deleted checkout.
  cp -r "$SRC"/{lab,lib} "$SRC"/daemons/*.cjs "$RUN/self/"
  cp "$SRC/config/rules.yaml" "$RUN/rules/lab.yaml"
  mkfifo "$RUN/start.fifo"
  echo "$API_PORT $PROM_PORT $AM_PORT" >"$RUN/ports"

  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=lookout-lab \
    -addext keyUsage=critical,keyCertSign,cRLSign -keyout "$p/ca.key" -out "$p/ca.crt" 2>/dev/null
  cert server /CN=$NODE "extendedKeyUsage=serverAuth\nsubjectAltName=IP:127.0.0.1,IP:$NODE_IP,IP:10.96.0.1,DNS:localhost,DNS:$NODE,DNS:kubernetes,DNS:kubernetes.default,DNS:kubernetes.default.svc,DNS:kubernetes.default.svc.cluster.local"
  cert kubelet-client /O=system:masters/CN=kube-apiserver extendedKeyUsage=clientAuth
  openssl genrsa -out "$p/sa.key" 2048 2>/dev/null
  account admin lab-admin system:masters "https://127.0.0.1:$API_PORT"
  account controller-manager system:kube-controller-manager lab:system
  account scheduler system:kube-scheduler lab:system
  account proxy system:kube-proxy lab:system
  account kubelet system:node:$NODE system:nodes
  account monitoring lab:monitoring lab:system
  account argocd lab:argocd lab:argocd

  printf 'nameserver %s\noptions timeout:1 attempts:1\n' $DNS_IP >"$e/resolv.conf"
  printf '127.0.0.1 localhost\n%s %s\n' $NODE_IP $NODE >"$e/hosts"
  alertmanager_config >"$e/alertmanager.yml"

  cat >"$e/audit.yaml" <<E
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, userGroups: ["lab:system", "system:nodes"], verbs: [get, list, watch]}
  - {level: None, users: ["system:apiserver"]}
  - {level: None, userGroups: ["system:nodes"], resources: [{group: coordination.k8s.io}]}
  - {level: Metadata}
E
  cat >"$e/containerd.toml" <<E
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.zfs", "io.containerd.snapshotter.v1.devmapper"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "pause:3.10"
  restrict_oom_score_adj = true
  disable_apparmor = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "$LAB_DIR/deb/usr/lib/cni"
    conf_dir = "$e/cni"
E
  cat >"$e/cni/10-lab.conflist" <<E
{"cniVersion": "1.0.0", "name": "lab", "plugins": [
  {"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true,
   "ipam": {"type": "host-local", "ranges": [[{"subnet": "$POD_CIDR"}]]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
E
  cat >"$e/kubelet.yaml" <<E
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
address: $NODE_IP
healthzPort: 0
tlsCertFile: $p/server.crt
tlsPrivateKeyFile: $p/server.key
authentication: {x509: {clientCAFile: $p/ca.crt}}
cgroupDriver: cgroupfs
clusterDomain: cluster.local
clusterDNS: [$DNS_IP]
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
maxPods: 250
failSwapOn: false
serializeImagePulls: false
volumePluginDir: /var/lib/kubelet/volume-plugins
# Images cannot be pulled again, and the disk is shared with other work.
imageGCHighThresholdPercent: 100
imageGCLowThresholdPercent: 99
evictionHard: {memory.available: 100Mi, nodefs.available: 50Mi, imagefs.available: 50Mi}
E
  cat >"$e/kube-proxy.yaml" <<E
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: $RUN/proxy.kubeconfig}
mode: iptables
clusterCIDR: $POD_CIDR
oomScoreAdj: 0
healthzBindAddress: $INNER:10256
metricsBindAddress: $INNER:10249
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
E
  sed "s|@RUN@|$RUN|g; s|@NODE_IP@|$NODE_IP|g; s|@NODE@|$NODE|g; s|@INNER@|$INNER|g" "$SRC/config/prometheus.yml" >"$e/prometheus.yml"
}
