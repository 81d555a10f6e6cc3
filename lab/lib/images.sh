# shellcheck shell=bash
# Builds container images without a registry, and imports them.

make_layer() { tar -C "$2" --numeric-owner --owner=0 --group=0 --sort=name --mtime=@0 -cf "$1" .; }

# Writes an archive in the format of `docker save`.
make_image() { # OUT "TAG..." CONFIG_JSON LAYER_TAR...
  local out=$1 tags=$2 config=$3 t layer sum sums=(); shift 3
  t=$(mktemp -d "$LAB_DIR/tmp/image.XXXXXX")
  for layer; do
    sum=$(openssl dgst -sha256 -r "$layer" | cut -c1-64)
    ln -f "$layer" "$t/$sum.tar"; sums+=("$sum")
  done
  jq -n --argjson c "$config" --arg arch "$(dpkg --print-architecture)" '{architecture: $arch, os: "linux",
    config: ({Env: ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"]} + $c),
    rootfs: {type: "layers", diff_ids: ($ARGS.positional | map("sha256:" + .))}}' --args "${sums[@]}" >"$t/config.json"
  jq -n --arg tags "$tags" '[{Config: "config.json", RepoTags: ($tags | split(" ")),
    Layers: ($ARGS.positional | map(. + ".tar"))}]' --args "${sums[@]}" >"$t/manifest.json"
  (cd "$t" && tar -cf "$out" -- *)
  rm -rf "$t"
}

# Accounts, the usual folders, and busybox for every command that the root does not have yet.
furnish() {
  local r=$1 a
  mkdir -p "$r"/{bin,etc,root,home,run,var/log,usr/local/bin}
  install -d -m 1777 "$r/tmp" "$r/var/tmp"
  [ -e "$r/var/run" ] || ln -s ../run "$r/var/run"
  printf '%s\n' root:x:0:0::/root:/bin/sh www-data:x:33:33::/var/www:/bin/false nginx:x:101:101::/:/bin/false \
    node:x:1000:1000::/home:/bin/sh nobody:x:65534:65534::/:/bin/false >"$r/etc/passwd"
  printf '%s\n' root:x:0: www-data:x:33: nginx:x:101: node:x:1000: nogroup:x:65534: >"$r/etc/group"
  echo 'hosts: files dns' >"$r/etc/nsswitch.conf"
  cp "$LAB_DIR/deb/bin/busybox" "$r/bin/busybox"
  # Debian's busybox wget crashes on -T, which manifests often use; this gives the option a meaning.
  cat >"$r/bin/wget" <<'E'
#!/bin/sh
limit= take=
for arg; do
  shift
  if [ -n "$take" ]; then limit=$arg take=; continue; fi
  case $arg in
    -T | --timeout) take=1 ;;
    -T*) limit=${arg#-T} ;;
    --timeout=*) limit=${arg#*=} ;;
    *) set -- "$@" "$arg" ;;
  esac
done
[ -n "$limit" ] || exec /bin/busybox wget "$@"
/bin/busybox timeout "$limit" /bin/busybox wget "$@" && exit
[ $? = 143 ] && echo 'wget: download timed out' >&2
exit 1
E
  chmod +x "$r/bin/wget"
  for a in $("$r/bin/busybox" --list); do
    [ -e "$r/bin/$a" ] || [ -L "$r/bin/$a" ] || [ -e "$r/usr/bin/$a" ] || ln -s busybox "$r/bin/$a"
  done
  [ -e "$r/usr/bin/env" ] || { mkdir -p "$r/usr/bin"; ln -s ../../bin/busybox "$r/usr/bin/env"; }
}

install_images() {
  local r=$LAB_DIR/tmp/root stamp=2
  [ "$(cat "$IMG/.done" 2>/dev/null)" = $stamp ] && return
  say "building images"
  rm -rf "$IMG" "$r"; mkdir -p "$IMG/layers" "$r"

  unpack_debs only "$r" libc6 libgcc-s1
  furnish "$r"; make_layer "$IMG/layers/busybox.tar" "$r"
  make_image "$IMG/busybox.tar" "$(echo busybox:{latest,stable,1,1.28,1.35,1.35.0,1.36,1.36.1,1.37,1.37.0,musl,glibc,uclibc})" \
    '{"Cmd":["sh"]}' "$IMG/layers/busybox.tar"
  make_image "$IMG/pause.tar" "$(echo pause:{3.9,3.10,latest})" \
    '{"User":"65535:65535","Entrypoint":["sh","-c","trap exit TERM INT; while :; do sleep 86400 & wait; done"]}' "$IMG/layers/busybox.tar"

  rm -rf "$r"; mkdir -p "$r"; cp "$LAB_DIR/conda-dns/bin/coredns" "$r/"; make_layer "$LAB_DIR/tmp/layer.tar" "$r"
  make_image "$IMG/coredns.tar" coredns:lab '{"Entrypoint":["/coredns"]}' "$LAB_DIR/tmp/layer.tar"
  rm "$LAB_DIR/tmp/layer.tar"

  unpack_debs deps "$r" python3 bash dash coreutils
  furnish "$r"
  ln -s /usr/bin/python3 "$r/usr/local/bin/python"; ln -s /usr/bin/python3 "$r/usr/local/bin/python3"
  chroot "$r" /usr/bin/python3 -m compileall -q --invalidation-mode unchecked-hash /usr/lib/python3.11 >/dev/null || true
  make_layer "$IMG/layers/python.tar" "$r"
  make_image "$IMG/python.tar" "$(echo python:{latest,slim} python:{3,3.9,3.10,3.11,3.12,3.13}{,-slim,-alpine})" \
    '{"Cmd":["python3"]}' "$IMG/layers/python.tar"

  unpack_debs only "$r" nginx nginx-common libc6 libgcc-s1 libcrypt1 libpcre2-8-0 libssl3 zlib1g
  furnish "$r"
  mkdir -p "$r"/{etc/nginx/conf.d,var/lib/nginx,var/log/nginx}
  ln -s /dev/stdout "$r/var/log/nginx/access.log"; ln -s /dev/stderr "$r/var/log/nginx/error.log"
  cat >"$r/etc/nginx/nginx.conf" <<'E'
user nginx;
worker_processes 1;
error_log /var/log/nginx/error.log notice;
pid /run/nginx.pid;
events {}
http {
  include /etc/nginx/mime.types;
  access_log /var/log/nginx/access.log;
  include /etc/nginx/conf.d/*.conf;
}
E
  echo 'server { listen 80; root /usr/share/nginx/html; }' >"$r/etc/nginx/conf.d/default.conf"
  make_layer "$IMG/layers/nginx.tar" "$r"
  make_image "$IMG/nginx.tar" "$(echo nginx:{latest,alpine} nginx:{stable,1.22,1.24,1.25,1.26,1.27,1.28}{,-alpine})" \
    '{"Cmd":["nginx","-g","daemon off;"],"StopSignal":"SIGQUIT"}' "$IMG/layers/nginx.tar"

  rm -rf "$r"; echo $stamp >"$IMG/.done"
}

# This machine's own Node.js and the libraries it loads, as a base for `lab image --base node`.
node_layer() {
  local r=$LAB_DIR/tmp/root node f
  [ -f "$IMG/layers/node.tar" ] && return
  node=$(node -p process.execPath)
  rm -rf "$r"; mkdir -p "$r"; tar -C "$r" -xf "$IMG/layers/busybox.tar"; cp "$node" "$r/usr/local/bin/node"
  for f in $(ldd "$node" | grep -o '/[^ ]*'); do [ -e "$r$f" ] || [ -L "$r$f" ] || install -D "$f" "$r$f"; done
  make_layer "$LAB_DIR/tmp/node.tar" "$r"; mv "$LAB_DIR/tmp/node.tar" "$IMG/layers/node.tar"; rm -rf "$r"
}

import_image() { inside ctr -n k8s.io images import "$@"; }

cmd_image() {
  local use="usage: lab image NAME DIR|TAR [--base busybox|python|nginx|node] [-- COMMAND...]"
  local name=${1:-} src=${2:-} layers=() config='{}' t=$LAB_DIR/tmp/import
  (($# >= 2)) || die "$use"; shift 2
  [[ $name =~ ^[a-z0-9][a-zA-Z0-9._:/-]*$ ]] || die "not an image name: $name"
  [[ ${name##*/} = *:* ]] || name=$name:latest
  [ -e "$src" ] || die "no such file or folder: $src"
  need_up
  if [ "${1:-}" = --base ]; then
    if [ "${2:-}" = node ]; then node_layer; fi
    [ -f "$IMG/layers/${2:-}.tar" ] || die "$use"
    layers+=("$IMG/layers/$2.tar"); shift 2
  fi
  if [ "${1:-}" = -- ]; then shift; config=$(printf '%s\0' "$@" | jq -Rs '{Cmd: split("\u0000")[:'$#']}')
  elif (($#)); then die "$use"; fi
  rm -rf "$t"; mkdir -p "$t"
  if [ -d "$src" ]; then
    make_layer "$t/layer.tar" "$src"
  else
    gzip -cdf "$src" >"$t/layer.tar"
    tar -tf "$t/layer.tar" >"$t/list" 2>/dev/null || die "not a tar archive: $src"
  fi
  if [ -f "$t/list" ] && grep -qxE '(\./)?manifest.json' "$t/list"; then # from `docker save`: give it the new name
    [ ${#layers[@]} = 0 ] && [ "$config" = '{}' ] || die "an image archive takes no --base and no command"
    mkdir "$t/x"; tar -C "$t/x" -xf "$t/layer.tar"
    jq --arg n "$name" '[.[0] | .RepoTags = [$n]]' "$t/x/manifest.json" >"$t/manifest.json"
    rm -f "$t"/x/{manifest.json,index.json,oci-layout}; mv "$t/manifest.json" "$t/x/"
    (cd "$t/x" && tar -cf ../image.tar -- *)
  else
    make_image "$t/image.tar" "$name" "$config" "${layers[@]}" "$t/layer.tar"
  fi
  import_image "$t/image.tar" >/dev/null
  rm -rf "$t"
  say "imported $name"
}
