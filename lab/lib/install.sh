# shellcheck shell=bash
# Fetches the programs into LAB_DIR. Nothing is installed on the host.

conda_env() { # FOLDER SPEC...
  local dir=$LAB_DIR/$1; shift
  [ "$(cat "$dir/.done" 2>/dev/null)" = "$*" ] && return
  command -v micromamba >/dev/null || die "micromamba is needed to fetch: $*"
  say "fetching $*"
  rm -rf "$dir"
  micromamba create -y -q -p "$dir" -c conda-forge "$@" >>"$LAB_DIR/install.log" 2>&1 ||
    die "could not fetch $*; see $LAB_DIR/install.log"
  echo "$*" >"$dir/.done"
}

# apt with private package lists and an empty package database: it installs nothing on the host.
apt_() {
  local a=$LAB_DIR/apt
  mkdir -p "$a/lists/partial" "$a/cache"; touch "$a/status"
  apt-get -qq -o Dir::State::lists="$a/lists" -o Dir::State::status="$a/status" -o Dir::Cache="$a/cache" \
    -o APT::Sandbox::User=root -o Debug::NoLocking=1 -o Acquire::Retries=3 "$@" >>"$LAB_DIR/install.log" 2>&1 ||
    die "apt-get $* failed; see $LAB_DIR/install.log"
}

unpack_debs() { # only|deps DEST PACKAGE...
  local mode=$1 dest=$2 tmp=$LAB_DIR/apt/debs deb; shift 2
  [ -n "${APT_FRESH:-}" ] || { apt_ update; APT_FRESH=1; }
  rm -rf "$tmp" "$dest"; mkdir -p "$tmp/partial" "$dest"
  if [ "$mode" = only ]; then (cd "$tmp" && apt_ download "$@")
  else apt_ -o Dir::Cache::archives="$tmp" install -y -d --no-install-recommends "$@"; fi
  for deb in "$tmp"/*.deb; do dpkg-deb -x "$deb" "$dest"; done
  rm -rf "$tmp" "$dest"/usr/share/{doc,man,info,locale,lintian} "$dest"/usr/lib/*/gconv
}

install_debs() {
  local d=$LAB_DIR/deb n lib
  [ -f "$d/.done" ] && return
  say "fetching containerd, runc, CNI plugins, iptables, Prometheus and Alertmanager"
  unpack_debs only "$d" containerd runc containernetworking-plugins prometheus prometheus-alertmanager \
    busybox iptables libxtables12 libip4tc2 libip6tc2 libnftnl11 libmnl0 libnetfilter-conntrack3 libnfnetlink0
  ln -sf "$d"/usr/bin/{containerd,containerd-shim-runc-v2,ctr,prometheus,prometheus-alertmanager} "$d/usr/sbin/runc" "$SBIN/"
  ln -sf "$d"/usr/bin/{promtool,amtool} "$BIN/"
  lib=$(dirname "$(find "$d/usr/lib" -type d -name xtables)")
  for n in ip{,6}tables{,-save,-restore}; do
    printf '#!/bin/sh\nLD_LIBRARY_PATH=%s XTABLES_LIBDIR=%s/xtables exec %s %s "$@"\n' \
      "$lib" "$lib" "$d/usr/sbin/xtables-nft-multi" "$n" >"$SBIN/$n"
    chmod +x "$SBIN/$n"
  done
  touch "$d/.done"
}

cmd_install() {
  local c
  for c in node jq curl openssl ip unshare nsenter; do command -v $c >/dev/null || die "$c is needed and is not on PATH"; done
  rm -rf "$LAB_DIR/tmp"; mkdir -p "$BIN" "$SBIN" "$LAB_DIR/tmp"
  conda_env conda kubernetes-server=1.34 kubernetes-node=1.34 kubernetes-client=1.34 kubernetes-helm etcd
  conda_env conda-dns coredns
  ln -sf "$LAB_DIR"/conda/bin/{kubectl,helm} "$BIN/"
  ln -sf "$LAB_DIR"/conda/bin/{etcd,kubelet,kube-apiserver,kube-controller-manager,kube-scheduler,kube-proxy} "$SBIN/"
  install_debs
  install_images
}
