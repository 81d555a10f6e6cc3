import { refTo } from '../../../domain/kinds.ts';
import { type Pod, qualifiedName, refKey, refOf } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import type { Fault, Lead, Site } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind, type Service } from '../../graph/services.ts';
import { kubectlOn } from '../../kubectl.ts';
import { HOUR, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { connectionTo, policyFault } from './policy-fault.ts';

/** Stands for the cluster's DNS server when kube-system cannot be read. */
const usualDnsPod: Pod = {
  metadata: { namespace: 'kube-system', name: 'coredns', labels: { 'k8s-app': 'kube-dns' } },
  kind: 'Pod',
};

/** Why a name that should resolve does not: the pod's own DNS settings, a policy, or the cluster's DNS. */
export function lookupsFail(world: World, fault: Fault, site: Site, host: string | undefined): Fault {
  const services =
    world.list('Service', 'kube-system', { labels: { matchLabels: { 'k8s-app': 'kube-dns' } } }).value ?? [];
  const dns = services[0] ?? world.get('Service', 'kube-system', 'kube-dns').value;
  const settings = ownSettings(fault, site.pod, dns);
  if (settings) return settings;
  const connection = (dns && connectionTo(world, site.pod, dns, 53, 'UDP')) ?? {
    client: site.pod,
    server: usualDnsPod,
    port: 53,
    protocol: 'UDP',
  };
  const servers = uniqueBy(
    (dns ? (podsBehind(world, dns)?.value ?? []) : []).map((pod) => ownerOf(world, pod)),
    refKey,
  );
  const link = `looks up ${host ?? 'names'}`;
  const policy = policyFault(world, connection, 'cluster DNS');
  const roots = compact([policy, !policy && corefileFault(world, fault, host)]);
  const leads: Lead[] = [
    ...roots.map((root) => ({ fault: { ...root, evidence: [...root.evidence, ...fault.evidence.slice(0, 1)] }, link })),
    ...(roots.length ? [] : compact([dns && refOf(dns), ...servers]).map((to) => ({ to, link }))),
  ];
  return {
    ...fault,
    cause: 'dns-lookup-failing',
    confidence: 'medium',
    explanation: `${fault.explanation} The lookup of ${host ?? 'a name'} fails${host ? ', though that name should resolve' : ''}.`,
    remedy: { ...fault.remedy, summary: "Check the cluster's DNS pods, and the way to them from this pod's node." },
    leads: [...(fault.leads ?? []), ...leads],
  };
}

function ownSettings(fault: Fault, pod: Pod, dns: Service | undefined): Fault | undefined {
  const { dnsPolicy = 'ClusterFirst', hostNetwork, dnsConfig } = pod.spec ?? {};
  const servers = dnsConfig?.nameservers ?? [];
  const custom =
    dnsPolicy === 'None' && (!servers.includes(dns?.spec?.clusterIP ?? '') || !dnsConfig?.searches?.length);
  const onHost = hostNetwork && dnsPolicy === 'ClusterFirst';
  if (!custom && !onHost && dnsPolicy !== 'Default') return undefined;
  const why = onHost
    ? "with hostNetwork, dnsPolicy ClusterFirst means the node's resolver"
    : custom
      ? `dnsPolicy None sends its lookups to ${servers.join(', ') || 'nobody'}${dnsConfig?.searches?.length ? '' : ' with no search domains'}`
      : "dnsPolicy Default means the node's resolver";
  return {
    ...fault,
    cause: 'dns-policy-wrong',
    confidence: 'high',
    title: `${qualifiedName(fault.object)} cannot resolve cluster names: ${why}`,
    explanation: `${fault.explanation} The pod does not use the cluster's DNS as other pods do: ${why}.`,
    evidence: [...fault.evidence, citeObject(pod, { dnsPolicy, hostNetwork, dnsConfig })],
    remedy: {
      ...fault.remedy,
      summary: `Set dnsPolicy to ${hostNetwork ? 'ClusterFirstWithHostNet' : 'ClusterFirst'}.`,
    },
    touches: touching([/\.(dnsPolicy|dnsConfig|hostNetwork)\b/, 2]),
  };
}

/** CoreDNS runs, but its configuration does not serve the cluster's names, or was edited just before the lookups failed. */
function corefileFault(world: World, { since }: Fault, host: string | undefined): Fault | undefined {
  const configMap = world.get('ConfigMap', 'kube-system', 'coredns').value;
  const corefile = configMap?.data?.Corefile?.replace(/#.*/g, '');
  if (!configMap || !corefile) return undefined;
  const zones = /^\s*kubernetes\b(.*)/m.exec(corefile)?.[1];
  const domain = /\.svc\.(.+)$/.exec(host ?? '')?.[1];
  const broken =
    zones === undefined
      ? 'has no kubernetes plugin'
      : domain && /\w/.test(zones) && !corefile.includes(domain)
        ? `does not serve ${domain}`
        : undefined;
  const edited = Math.max(0, ...(configMap.metadata?.managedFields ?? []).map(({ time }) => timeOf(time) ?? 0));
  const created = timeOf(configMap.metadata?.creationTimestamp) ?? edited;
  const lately = edited > created + 5 * SECOND && Math.abs((since ?? world.now) - edited) < HOUR;
  // What the file has now is compared with nothing, so an edit counts only if it leaves something that can break lookups.
  const suspect = lately
    ? /^\s*(rewrite|forward|acl|hosts|kubernetes(?! cluster\.local)|namespaces)\b.*/m.exec(corefile)?.[0].trim()
    : undefined;
  if (!broken && !suspect) return undefined;
  const object = refTo('ConfigMap', 'kube-system', 'coredns');
  return {
    cause: 'cluster-dns-misconfigured',
    object,
    severity: 'critical',
    confidence: broken ? 'high' : 'medium',
    title: `Cluster DNS fails lookups: its Corefile ${broken ?? 'was edited just before'}`,
    explanation: broken
      ? `The Corefile in ConfigMap kube-system/coredns ${broken}, so the names of Services do not resolve.`
      : `Lookups began to fail around an edit of the Corefile, which now holds "${clip(suspect ?? '')}".`,
    symptom: 'does not resolve names',
    evidence: [citeObject(configMap, { Corefile: `\n${configMap.data?.Corefile}` })],
    remedy: { summary: 'Restore the Corefile.', commands: [kubectlOn(object, 'edit')] },
    since,
    touches: touching([/Corefile/, 2]),
  };
}
