import { formatPath, type Segment, valueAt } from '../../../domain/field-paths.ts';
import type { Pod } from '../../../domain/objects.ts';
import type { AuditRule } from '../check.ts';

/** A field that the baseline forbids. Its path starts at the pod. */
export interface Breach {
  path: string;
  value: string | number | boolean;
  /** It hands over the node, with no further flaw needed. */
  grave?: boolean;
  /** The value that meets the standard, where nothing else has to change with it. */
  allowed?: string | boolean;
}

export interface Control extends AuditRule {
  /** Follows the workload's name. */
  does: string;
  why: string;
  fix: string;
  breaches(pod: Pod): Breach[];
}

const words = (text: string): string[] => text.split(/\s+/);
const defaultCapabilities = words(
  'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT',
);
const safeSysctls = words(`kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports
  net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl
  net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem`);
const containerTypes = words('container_t container_init_t container_kvm_t container_engine_t');
const handlers = words('livenessProbe readinessProbe startupProbe lifecycle.postStart lifecycle.preStop');
const nodeItself =
  /^\/((etc|root|proc|dev|run|var|var\/run|var\/lib)\/?)?$|^\/(etc\/kubernetes|var\/lib\/(kubelet\/?$|etcd))|(docker|containerd|crio)(\.sock|\/?$)/;

/** The values at a dotted pattern, in which `*` is each item of a list. Unset, false, empty and 0 break no control. */
function find(value: unknown, pattern: string[], path: Segment[]): Breach[] {
  const [step, ...rest] = pattern;
  if (!value) return [];
  if (step === undefined) {
    return typeof value === 'object' ? [] : [{ path: formatPath(path), value: value as Breach['value'] }];
  }
  if (step !== '*') return find(valueAt(value, [step]), rest, [...path, step]);
  return (Array.isArray(value) ? value : []).flatMap((item, index) => {
    const name = rest[0] === 'name' ? undefined : valueAt(item, ['name']);
    return find(item, rest, [...path, { key: '', value: typeof name === 'string' ? name : index }]);
  });
}

function inSpec(pod: Pod, pattern: string): Breach[] {
  return find(pod.spec, pattern.split('.'), ['spec']);
}

function inContainers(pod: Pod, pattern: string): Breach[] {
  return ['containers', 'initContainers', 'ephemeralContainers'].flatMap((list) => inSpec(pod, `${list}.*.${pattern}`));
}

function inContexts(pod: Pod, field: string): Breach[] {
  return [...inSpec(pod, `securityContext.${field}`), ...inContainers(pod, `securityContext.${field}`)];
}

function outside(allowed: string[], found: Breach[]): Breach[] {
  return found.filter(({ value }) => !allowed.includes(String(value)));
}

function unconfined(pod: Pod, profile: string): Breach[] {
  const found = outside(['RuntimeDefault', 'Localhost'], inContexts(pod, `${profile}.type`));
  return found.map((breach) => ({ ...breach, allowed: 'RuntimeDefault' }));
}

function appArmorAnnotations({ metadata }: Pod): Breach[] {
  return Object.entries(metadata?.annotations ?? {})
    .filter(([key]) => key.startsWith('container.apparmor.security.beta.kubernetes.io/'))
    .filter(([, value]) => !/^(runtime\/default$|localhost\/|$)/.test(value ?? ''))
    .map(([key, value = '']) => ({ path: `metadata.annotations.${key}`, value, allowed: 'runtime/default' }));
}

/** The baseline of the Pod Security Standards, as of Kubernetes 1.34. */
export const controls: readonly Control[] = [
  {
    id: 'privileged-container',
    summary: 'A container is privileged.',
    does: 'runs a privileged container',
    why: "A privileged container has every capability and the node's devices: whoever breaks into it has the node.",
    fix: 'Set privileged to false, and add only the capabilities that it needs.',
    breaches: (pod) =>
      inContainers(pod, 'securityContext.privileged').map((breach) => ({ ...breach, grave: true, allowed: false })),
  },
  {
    id: 'host-process',
    summary: 'A Windows container runs as a process of the node.',
    does: 'runs a Windows HostProcess container',
    why: 'A HostProcess container is not isolated from its node at all.',
    fix: 'Run it as an ordinary container.',
    breaches: (pod) => inContexts(pod, 'windowsOptions.hostProcess').map((breach) => ({ ...breach, grave: true })),
  },
  {
    id: 'host-namespace',
    summary: "A pod shares the node's network, processes or IPC.",
    does: 'shares a namespace with its node',
    why: "It can see the node's traffic, processes or shared memory, and on the node's network no NetworkPolicy holds it.",
    fix: 'Turn off hostNetwork, hostPID and hostIPC. Use a Service to reach the pod.',
    breaches: (pod) => [
      ...inSpec(pod, 'hostNetwork'),
      ...inSpec(pod, 'hostPID').map((breach) => ({ ...breach, grave: true, allowed: false })),
      ...inSpec(pod, 'hostIPC').map((breach) => ({ ...breach, allowed: false })),
    ],
  },
  {
    id: 'added-capabilities',
    summary: 'A container adds a capability beyond the default set.',
    does: 'adds capabilities beyond the default set',
    why: 'Each one opens a part of the kernel that containers are otherwise kept from.',
    fix: 'Remove them from capabilities.add.',
    breaches: (pod) =>
      outside(defaultCapabilities, inContainers(pod, 'securityContext.capabilities.add.*')).map((breach) => ({
        ...breach,
        grave: /^(CAP_)?(ALL|SYS_ADMIN|SYS_MODULE|SYS_RAWIO)$/i.test(String(breach.value)),
      })),
  },
  {
    id: 'host-path-volume',
    summary: 'A pod mounts a path of the node.',
    does: 'mounts a path of its node',
    why: "The node's files hold other pods' data and credentials, and the sockets that control its containers.",
    fix: 'Use an emptyDir, a ConfigMap or a PersistentVolumeClaim instead.',
    breaches: (pod) =>
      inSpec(pod, 'volumes.*.hostPath.path').map((breach) => ({
        ...breach,
        grave: nodeItself.test(String(breach.value)),
      })),
  },
  {
    id: 'host-port',
    summary: 'A container listens on a port of the node.',
    does: 'listens on a port of its node',
    why: 'Whatever reaches the node reaches the pod, and only one such pod fits on each node.',
    fix: 'Remove hostPort, and use a Service.',
    breaches: (pod) => inContainers(pod, 'ports.*.hostPort'),
  },
  {
    id: 'host-probe',
    summary: 'A probe or lifecycle hook names a host.',
    does: 'points a probe or hook at another host',
    why: "The kubelet makes that request from the node's network, past every NetworkPolicy.",
    fix: "Remove host, so that the pod's own address is used.",
    breaches: (pod) =>
      handlers.flatMap((handler) =>
        ['httpGet', 'tcpSocket'].flatMap((by) => inContainers(pod, `${handler}.${by}.host`)),
      ),
  },
  {
    id: 'apparmor-unconfined',
    summary: 'AppArmor is turned off.',
    does: 'turns off AppArmor',
    why: "The runtime's profile keeps a container from mounting and from writing to the kernel's files.",
    fix: 'Use the RuntimeDefault profile, or a Localhost one.',
    breaches: (pod) => [...unconfined(pod, 'appArmorProfile'), ...appArmorAnnotations(pod)],
  },
  {
    id: 'selinux-options',
    summary: 'An SELinux user or role is set, or a type that is not a container type.',
    does: 'chooses its own SELinux context',
    why: 'Another user, role or type can lift the confinement of containers.',
    fix: 'Remove user and role from seLinuxOptions, and keep to a container type such as container_t.',
    breaches: (pod) => [
      ...outside(containerTypes, inContexts(pod, 'seLinuxOptions.type')),
      ...inContexts(pod, 'seLinuxOptions.user'),
      ...inContexts(pod, 'seLinuxOptions.role'),
    ],
  },
  {
    id: 'proc-unmasked',
    summary: '/proc is mounted without its masks.',
    does: 'unmasks /proc',
    why: "The masked paths show and change the node's kernel.",
    fix: 'Set procMount to Default.',
    breaches: (pod) =>
      outside(['Default'], inContainers(pod, 'securityContext.procMount')).map((breach) => ({
        ...breach,
        allowed: 'Default',
      })),
  },
  {
    id: 'seccomp-unconfined',
    summary: 'Seccomp is turned off.',
    does: 'turns off seccomp',
    why: 'Every system call is open to it, also those that escapes from containers rely on.',
    fix: 'Use the RuntimeDefault profile, or a Localhost one.',
    breaches: (pod) => unconfined(pod, 'seccompProfile'),
  },
  {
    id: 'unsafe-sysctl',
    summary: 'A pod sets a sysctl outside the safe set.',
    does: 'sets an unsafe sysctl',
    why: 'It can affect the other pods of its node.',
    fix: 'Remove it, or set it on nodes that are kept for this workload.',
    breaches: (pod) => outside(safeSysctls, inSpec(pod, 'securityContext.sysctls.*.name')),
  },
];
