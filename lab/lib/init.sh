# shellcheck shell=bash
# The lab's init: its namespaces, and the daemons that it keeps running.

start_time() { local s; s=$(cat "/proc/$1/stat" 2>/dev/null) || return 1; set -- ${s##*) }; [ "$1" != Z ] && echo "${20}"; }

# True only if the recorded pid is still the very process that was recorded. Sets INIT.
alive() {
  local started boot
  [ -s "$RUN/init.pid" ] && read -r INIT started boot <"$RUN/init.pid" &&
    [ "$boot" = "$(cat /proc/sys/kernel/random/boot_id)" ] && [ "$(start_time "$INIT")" = "$started" ]
}

inside() { nsenter -t "$INIT" -m -p -u nsenter --net=$NETNS env -i PATH="$SBIN:$BIN:$SYS_PATH" "$@"; }

# Hands a daemon to the init, which restarts it whenever it exits. 'host' keeps it on the host's network.
service() { # lab|host NAME COMMAND...
  local net=$1 name=$2; shift 2
  [ -e "$RUN/svc/$name" ] && return
  [ "$net" = host ] || set -- nsenter --net=$NETNS "$@"
  { printf 'echo $$ >%q\nexec' "$RUN/svc/$name.pid"; printf ' %q' "$@"; echo; } >"$RUN/svc/$name"
  echo "$name" 1<>"$RUN/start.fifo"
}

stop_service() {
  rm -f "$RUN/svc/$1"
  inside bash -c 'kill "$0"' "$(cat "$RUN/svc/$1.pid")" 2>/dev/null || true
  wait_for 10 "$1" test ! -e "$RUN/svc/$1.pid"
  rm -f "$LOG/$1.log"
}

# Records the host pid, enters a new cgroup below the caller's, and makes that the lab's cgroup root.
cmd__boot() {
  local pid ctl path dir name
  read -r pid _ </proc/self/stat # /proc is still the host's here
  echo "$pid $(start_time "$pid") $(cat /proc/sys/kernel/random/boot_id)" >"$RUN/init.pid"
  name=lookout-lab-$(cksum <<<"$LAB_DIR" | cut -d' ' -f1)
  while IFS=: read -r _ ctl path; do
    ctl=${ctl#name=}; dir=/sys/fs/cgroup/${ctl:-unified}${path%/}
    [ -d "$dir" ] || continue
    echo "$dir/$name" >>"$RUN/cgroups"; mkdir -p "$dir/$name"
    if [ "$ctl" = cpuset ]; then
      cat "$dir/cpuset.cpus" >"$dir/$name/cpuset.cpus"; cat "$dir/cpuset.mems" >"$dir/$name/cpuset.mems"
    fi
    # The whole lab competes for the CPU as one process would, and a starved kubelet reports events minutes late.
    if [ -e "$dir/$name/cpu.shares" ]; then echo 12288 >"$dir/$name/cpu.shares"; fi
    echo 0 >"$dir/$name/cgroup.procs"
  done <<<"$(cat /proc/self/cgroup)"
  exec unshare --cgroup bash "$SRC/lab" _init
}

cmd__init() {
  local ctl f name controllers
  controllers=$(cut -d: -f2 /proc/self/cgroup)
  mount -n -t tmpfs -o mode=755 tmpfs /run
  mount -t proc proc /proc
  mount --bind "$RUN/var-lib" /var/lib
  mount --bind "$LOG/node" /var/log
  for f in resolv.conf hosts; do
    if [ -L /etc/$f ]; then install -D "$RUN/etc/$f" "$(readlink -m /etc/$f)" 2>/dev/null || true; fi
    mount --bind "$RUN/etc/$f" /etc/$f
  done
  # Debian's Alertmanager reads its templates from a fixed folder.
  mount -t overlay overlay -o "lowerdir=$LAB_DIR/deb/usr/share:/usr/share" /usr/share
  hostname $NODE

  # A network with no default route and no link to the host.
  ip netns add lab
  ip -n lab link set lo up
  ip -n lab link add node0 type bridge
  ip -n lab addr add $NODE_IP/32 dev node0
  ip -n lab link set node0 up
  ip -n lab route add $SVC_CIDR dev node0 src $NODE_IP
  nsenter --net=$NETNS sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables'

  umount -l /sys
  nsenter --net=$NETNS mount -t sysfs sysfs /sys
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  for ctl in $controllers; do
    f=/sys/fs/cgroup/${ctl#name=}; mkdir "$f"
    if [[ $ctl = name=* ]]; then ctl=none,$ctl; fi
    mount -t cgroup -o "$ctl" cgroup "$f"
  done

  # The kubelet wants to set these machine-wide values. It gets private copies; the host keeps its own.
  mkdir /run/sysctl /run/lab
  for f in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    name=/run/sysctl/$(basename "${f%=*}"); echo "${f#*=}" >"$name"
    if [ -e "/proc/sys/${f%=*}" ]; then mount --bind "$name" "/proc/sys/${f%=*}"; fi
  done
  mount --make-rshared /

  exec 3<>"$RUN/start.fifo"
  touch "$RUN/booted"
  set +e
  while read -r name <&3; do
    (
      while :; do
        bash "$RUN/svc/$name"
        echo "lab: $name exited with status $?"
        [ -e "$RUN/svc/$name" ] || break
        sleep 2
      done
      rm -f "$RUN/svc/$name.pid"
    ) >>"$LOG/$name.log" 2>&1 3<&- &
  done
}
