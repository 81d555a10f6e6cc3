# shellcheck shell=bash
# Paths, addresses and the helpers that every part uses.

LAB_DIR=$(readlink -m "${LAB_DIR:-/var/tmp/lookout-lab}")
RUN=$LAB_DIR/run          # one cluster's state; wiped by `down`
LOG=$LAB_DIR/log          # kept after `down`, wiped by the next `up`
BIN=$LAB_DIR/bin          # programs for the user
SBIN=$LAB_DIR/sbin        # programs for the lab
IMG=$LAB_DIR/images
API_PORT=${LAB_API_PORT:-16443}
PROM_PORT=${LAB_PROMETHEUS_PORT:-19090}
AM_PORT=${LAB_ALERTMANAGER_PORT:-19093}
NODE=lab-node NODE_IP=10.200.0.1 POD_CIDR=10.244.0.0/24 SVC_CIDR=10.96.0.0/16 DNS_IP=10.96.0.10
INNER=127.0.0.10          # loopback address inside the lab, for what pods must not reach
NETNS=/run/netns/lab      # inside the lab's private /run
SYS_PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
PATH=$PATH:$SYS_PATH

say() { echo "lab: $*" >&2; }
die() { say "$*"; exit 1; }
k() { "$BIN/kubectl" --kubeconfig "$RUN/admin.kubeconfig" --cache-dir "$RUN/cache" --request-timeout 20s "$@"; }
get() { curl -fsS --noproxy '*' -m 5 "$@"; }
lock() { mkdir -p "$LAB_DIR"; exec 9>"$LAB_DIR/lock"; flock -w 600 9 || die "another lab command holds the lock"; }
load_ports() { if [ -f "$RUN/ports" ]; then read -r API_PORT PROM_PORT AM_PORT <"$RUN/ports"; fi; }
need_up() { alive || die "not running; use 'lab up'"; load_ports; }

wait_for() { # SECONDS LOG_NAME COMMAND...
  local end=$((SECONDS + $1)) name=$2; shift 2
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS >= end)); then
      tail -n 15 "$LOG/$name.log" >&2 || true
      die "timed out waiting for $name; logs are in $LOG"
    fi
    sleep 0.3
  done
}
