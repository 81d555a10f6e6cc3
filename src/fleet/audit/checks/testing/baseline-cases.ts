const container = (more = {}, name = 'app') => ({ name, image: 'shop/app:1', ...more });
const withContext = (securityContext) => ({ containers: [container({ securityContext })] });
const withPodContext = (securityContext) => ({ securityContext });
const withContainer = (more) => ({ containers: [container(more)] });
const sysctls = (...names) => withPodContext({ sysctls: names.map((name) => ({ name, value: '1' })) });
const appArmor = (value) => ({ 'container.apparmor.security.beta.kubernetes.io/app': value });
const tcp = 'fin_timeout keepalive_intvl keepalive_probes keepalive_time rmem wmem syncookies'.split(' ');
const ip = 'ip_local_port_range ip_local_reserved_ports ip_unprivileged_port_start ping_group_range'.split(' ');
const defaults = 'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP';

/** Each is the rules that it breaks, a pod's spec, and its annotations. */
const cases = [
  ['', {}],
  ['', { hostNetwork: false, ...withContext({ privileged: false, runAsUser: 0, allowPrivilegeEscalation: true }) }],
  ['privileged-container', withContext({ privileged: true })],
  ['privileged-container', { initContainers: [container({ securityContext: { privileged: true } }, 'init')] }],
  ['host-namespace host-process', { hostNetwork: true, ...withPodContext({ windowsOptions: { hostProcess: true } }) }],
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((field) => ['host-namespace', { [field]: true }]),
  ['', withContext({ capabilities: { add: `${defaults} SETUID SYS_CHROOT`.split(' '), drop: ['ALL'] } })],
  ...['NET_RAW', 'ALL', 'CAP_CHOWN', 'chown'].map((name) => [
    'added-capabilities',
    withContext({ capabilities: { add: [name] } }),
  ]),
  ['host-path-volume', { volumes: [{ name: 'token', hostPath: { path: '/var/run/secrets' } }] }],
  ['', { volumes: [{ name: 'share', nfs: { server: 'files', path: '/' } }] }],
  ['host-port', withContainer({ ports: [{ containerPort: 80, hostPort: 8080 }] })],
  ['', withContainer({ ports: [{ containerPort: 80, hostPort: 0 }] })],
  ...['livenessProbe', 'readinessProbe', 'startupProbe'].flatMap((probe) =>
    ['httpGet', 'tcpSocket'].map((by) => [
      'host-probe',
      withContainer({ [probe]: { [by]: { host: 'db', port: 80 } } }),
    ]),
  ),
  ...['postStart', 'preStop'].map((hook) => [
    'host-probe',
    withContainer({ lifecycle: { [hook]: { httpGet: { host: 'localhost', port: 80 } } } }),
  ]),
  ['', withContainer({ livenessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'Host', value: 'db' }] } } })],
  ...[withContext, withPodContext].flatMap((place) => [
    ['apparmor-unconfined', place({ appArmorProfile: { type: 'Unconfined' } })],
    ['seccomp-unconfined', place({ seccompProfile: { type: 'Unconfined' } })],
    ['', place({ appArmorProfile: { type: 'RuntimeDefault' }, seccompProfile: { type: 'RuntimeDefault' } })],
    ['', place({ seccompProfile: { type: 'Localhost', localhostProfile: 'own.json' } })],
    ...[{ type: 'spc_t' }, { user: 'system_u' }, { role: 'system_r' }].map((seLinuxOptions) => [
      'selinux-options',
      place({ seLinuxOptions }),
    ]),
  ]),
  ...['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'].map((type) => [
    '',
    withContext({ seLinuxOptions: { type, level: 's0:c1' } }),
  ]),
  ['apparmor-unconfined', {}, appArmor('unconfined')],
  ['', {}, appArmor('runtime/default')],
  ['', {}, appArmor('localhost/own')],
  ['proc-unmasked', { hostUsers: false, ...withContext({ procMount: 'Unmasked' }) }],
  ['', withContext({ procMount: 'Default' })],
  ['unsafe-sysctl', sysctls('net.core.somaxconn')],
  [
    '',
    sysctls('kernel.shm_rmid_forced', ...[...ip, ...tcp.map((end) => `tcp_${end}`)].map((end) => `net.ipv4.${end}`)),
  ],
];

/** Pods that the API server accepts, each with the rules of the baseline that it breaks. */
export const baselineCases = cases.map(([rules, spec, annotations], index) => ({
  rules: rules.split(' ').filter(Boolean),
  pod: {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `case-${index}`, annotations },
    spec: { containers: [container()], ...spec },
  },
}));

export const rulesBrokenBy = (lapses, { metadata }) =>
  lapses
    .filter(({ object }) => object.name === metadata.name)
    .map(({ cause }) => cause)
    .sort();
