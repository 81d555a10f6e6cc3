import { citeCommand, citeObject } from '../../../diagnose/cite.ts';
import { groupBy } from '../../../diagnose/collections.ts';
import type { World } from '../../../diagnose/world.ts';
import { describeRef, nameOf, qualifiedName, type Ref, refOf } from '../../../domain/objects.ts';
import { unknown } from '../../../domain/reads.ts';
import { count, listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import type { Lapse } from '../check.ts';
import { controlPlane, kubeletOf, minorOf, serverVersion } from './versions-upgrade.ts';

/** Kubelets of one minor version, or a kube-proxy. */
interface Component {
  object: Ref;
  part?: string;
  /** With its verb: "The kubelets of 3 nodes run". */
  subject: string;
  name: 'kubelet' | 'kube-proxy';
  minor: number;
  evidence: Citation;
  nodes: Ref[];
}

/** How many minor versions it may be behind the API server. */
function allowedLag(minor: number): number {
  return minor < 25 ? 2 : 3;
}

/** Nodes come and go, so they are one finding for each version. */
function kubelets(world: World): Component[] {
  const byMinor = groupBy(world.list('Node').value ?? [], (node) => String(minorOf(kubeletOf(node)) ?? ''));
  byMinor.delete('');
  return [...byMinor].map(([minor, nodes]) => {
    const lines = nodes.slice(0, 20).map((node) => `${nameOf(node)}: ${kubeletOf(node)}`);
    return {
      object: controlPlane,
      part: `kubelet 1.${minor}`,
      subject: `${count(nodes.length, 'node')} (${listOf(nodes.map(nameOf), 3)}) ${nodes.length > 1 ? 'run' : 'runs'} kubelet`,
      name: 'kubelet',
      minor: Number(minor),
      evidence: citeCommand('', ['get', 'nodes'], lines.join('\n')),
      nodes: nodes.map(refOf),
    };
  });
}

/** A Node's own `kubeProxyVersion` only ever repeated the kubelet's. */
function proxies(world: World): Component[] {
  return (world.optional(() => world.list('DaemonSet', 'kube-system')).value ?? []).flatMap((set): Component[] => {
    const named = (set.spec?.template?.spec?.containers ?? [])
      .map(({ image = '' }) => /(?:^|\/)kube-proxy(?:-\w+)?(?::([^@/]+))?(?:@|$)/.exec(image))
      .find(Boolean);
    // Where a network plugin has taken over, the DaemonSet often stays, with a selector that no node meets.
    if (!named || set.status?.desiredNumberScheduled === 0) return [];
    const tag = named[1];
    const minor = minorOf(tag);
    if (minor === undefined) {
      const reason = `The image of ${describeRef(refOf(set))} names no version, so the skew of kube-proxy was not checked.`;
      world.doubt(unknown('unavailable', reason));
      return [];
    }
    const [object, evidence] = [refOf(set), citeObject(set, { 'kube-proxy': tag })];
    return [
      { object, subject: `${qualifiedName(object)} runs kube-proxy`, name: 'kube-proxy', minor, evidence, nodes: [] },
    ];
  });
}

function judge(component: Component, now: number, target: number, server: Citation): Lapse[] {
  const { object, part, subject, name, minor, evidence, nodes } = component;
  const lag = allowedLag(minor);
  const broken = minor > now || now - minor > lag;
  if (!broken && target - minor <= lag) return [];
  const against = broken ? `the API server's 1.${now}` : `the upgrade to 1.${target}`;
  const oldest = Math.min(now, target - allowedLag(target - 3));
  const later =
    target - oldest > allowedLag(oldest) ? ' Then upgrade it again between the steps of the control plane.' : '';
  return [
    {
      cause: broken ? 'version-skew' : 'upgrade-skew',
      object,
      part,
      severity: broken ? 'critical' : 'warning',
      title: `${subject} 1.${minor}, too ${minor > now ? 'new' : 'old'} for ${against}`,
      explanation: `Kubernetes supports a ${name} 1.${minor} only with an API server from 1.${minor} to 1.${minor + lag}.`,
      evidence: [evidence, server],
      victims: nodes.slice(0, 20).map((node) => ({ object: node, symptom: `runs kubelet 1.${minor}` })),
      remedy: {
        summary:
          minor > now
            ? `Upgrade the control plane to 1.${minor}, or go back to ${name} 1.${now}.`
            : `Upgrade ${name} to at least 1.${oldest} before the control plane.${later}`,
        commands: [],
      },
    },
  ];
}

function skippedMinors(now: number, target: number, server: Citation): Lapse[] {
  if (target - now < 2) return [];
  const steps = Array.from({ length: target - now }, (_, step) => `1.${now + step + 1}`);
  return [
    {
      cause: 'upgrade-skips-minor',
      object: controlPlane,
      severity: 'warning',
      title: `The control plane cannot go from 1.${now} to 1.${target} in one step`,
      explanation: 'The API server is upgraded one minor version at a time.',
      evidence: [server],
      remedy: { summary: `Upgrade in turn to ${listOf(steps, 8)}.`, commands: [] },
    },
  ];
}

export function skew(world: World, now: number, target: number): Lapse[] {
  const { version, exact } = serverVersion(world) ?? {};
  const server = exact
    ? citeCommand('', ['version'], `Server Version: ${version}`)
    : citeCommand('', ['get', 'nodes'], `The API server's version is taken from a kubelet's: ${version}`);
  // A server that is known only by its kubelets may be newer than they are.
  const components = [...kubelets(world), ...proxies(world)].filter(({ minor }) => exact || minor <= now);
  return [...components.flatMap((each) => judge(each, now, target, server)), ...skippedMinors(now, target, server)];
}
