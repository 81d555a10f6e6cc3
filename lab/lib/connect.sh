# shellcheck shell=bash
# Connects the lab to a test: opened ports, the webhook and added rules.

# Makes the host's 127.0.0.1:PORT answer inside the lab, on 127.0.0.1 and on the node's address.
open_port() {
  local port=$1 node
  [[ $port =~ ^[1-9][0-9]{0,4}$ ]] && ((port < 65536)) || die "not a port number: $port"
  case $port in 6443 | 9090 | 9093 | 10250 | 18082) die "port $port is in use inside the lab; choose another" ;; esac
  node=$(node -p process.execPath)
  service host "port-$port-host" "$node" "$RUN/self/relay.cjs" "/run/lab/$port" "127.0.0.1:$port"
  service lab "port-$port-lab" "$node" "$RUN/self/relay.cjs" "127.0.0.1:$port" "/run/lab/$port" "$NODE_IP:$port" "/run/lab/$port"
  wait_for 15 "port-$port-host" grep -q listening "$LOG/port-$port-host.log"
  wait_for 15 "port-$port-lab" grep -q listening "$LOG/port-$port-lab.log"
}

cmd_expose() {
  (($# == 1)) || die "usage: lab expose PORT"
  need_up
  open_port "$1"; touch "$RUN/exposed.$1"
  say "this machine's 127.0.0.1:$1 is $NODE_IP:$1 for pods"
}

cmd_webhook() {
  local url=${1:-} f=$RUN/etc/alertmanager.yml port='' old
  need_up
  if [ "$url" = off ]; then url=
  elif [[ $url =~ ^https?://(127\.0\.0\.1|localhost):([0-9]+)([/?].*)?$ ]]; then port=${BASH_REMATCH[2]}
  elif ! [[ $url =~ ^https?://[a-z0-9.-]+\.svc\.cluster\.local(:[0-9]+)?([/?].*)?$ ]]; then
    die "usage: lab webhook http://127.0.0.1:PORT/PATH | http://SERVICE.NAMESPACE.svc.cluster.local:PORT/PATH | off  [TOKEN]"
  fi
  alertmanager_config "$url" "${2:-}" >"$f.new"
  inside amtool check-config "$f.new" >/dev/null || die "Alertmanager refuses that URL"
  [ -z "$port" ] || open_port "$port"
  mv "$f.new" "$f"
  get -X POST "http://127.0.0.1:$AM_PORT/-/reload"
  old=$(cat "$RUN/webhook.port" 2>/dev/null || true); echo "$port" >"$RUN/webhook.port"
  if [ -n "$old" ] && [ "$old" != "$port" ] && [ ! -e "$RUN/exposed.$old" ]; then
    stop_service "port-$old-host"; stop_service "port-$old-lab"
  fi
  say "alerts go to ${url:-nobody}"
}

cmd_rules() {
  [ -f "${1:-}" ] || die "usage: lab rules FILE"
  need_up
  "$BIN/promtool" check rules "$1" >/dev/null || die "not a valid Prometheus rule file: $1"
  cp --no-preserve=mode "$1" "$RUN/rules/user-$(basename "$1").yaml"
  get -X POST "http://127.0.0.1:$PROM_PORT/-/reload"
  say "loaded $1"
}
