import { refTo } from '../../../domain/kinds.ts';
import { type Container, namespaceOf, qualifiedName } from '../../../domain/objects.ts';
import { clip, listOf } from '../../../domain/text.ts';
import { citeObject, inline } from '../../cite.ts';
import { compact, maxBy } from '../../collections.ts';
import type { Fault, Site } from '../../fault.ts';
import { configReferences } from '../../graph/config-references.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { kubectlOn } from '../../kubectl.ts';
import { headline } from '../../logs/telling.ts';
import type { World } from '../../world.ts';
import { isGeneral } from './general.ts';
import { signatures } from './signatures.ts';

interface Scene {
  site: Site;
  spec: Container;
  clue: string;
}

/** What the pod's own spec adds to an error of each cause: a sentence, and the fields that show it. */
const circumstances: Record<string, (scene: Scene) => [string, Record<string, unknown>] | undefined> = {
  'credentials-rejected': ({ site }) => {
    const names = [
      ...new Set(
        configReferences(site.pod.spec)
          .filter(({ kind }) => kind === 'Secret')
          .map(({ name }) => name),
      ),
    ];
    const started = site.pod.status?.startTime;
    return names.length
      ? [
          `The pod reads Secret ${listOf(names)}${started ? `, and started at ${started}` : ''}.`,
          { 'Secrets used': names, started },
        ]
      : undefined;
  },
  'read-only-filesystem': ({ spec, clue }) => {
    const mount = mountIn(spec, clue);
    if (mount) return [`That path is on volume ${mount.name}, mounted at ${mount.mountPath}.`, { mount }];
    return spec.securityContext?.readOnlyRootFilesystem
      ? ['The container has readOnlyRootFilesystem: true.', { securityContext: spec.securityContext }]
      : undefined;
  },
  'file-permission-denied': ({ site, spec }) => {
    const securityContext = { ...site.pod.spec?.securityContext, ...spec.securityContext };
    return Object.keys(securityContext).length
      ? [`Its security context is ${clip(inline(securityContext))}.`, { securityContext }]
      : undefined;
  },
  'port-in-use': ({ site, spec, clue }) => {
    const wanted = compact([
      ...(spec.ports ?? []).map(({ containerPort }) => containerPort),
      Number(/(?::|port )(\d{2,5})\b(?!:\d)/.exec(clue.replace(/\d\d:\d\d:\d\d/g, ''))?.[1]),
    ]);
    const others = containerSpecs(site.pod.spec).filter(({ name }) => name !== spec.name);
    const rival = others.find((other) =>
      wanted.some((port) =>
        new RegExp(`\\b${port}\\b`).test(inline([other.ports, other.command, other.args, other.env])),
      ),
    );
    if (rival)
      return [
        `Container ${rival.name} in the same pod uses that port too.`,
        { container: rival.name, ports: rival.ports },
      ];
    return site.pod.spec?.hostNetwork
      ? [`The pod is on the network of node ${site.pod.spec.nodeName}.`, { hostNetwork: true }]
      : undefined;
  },
};

/** The deepest mount that holds a path which the error names. */
function mountIn(
  { volumeMounts = [] }: Container,
  clue: string,
): NonNullable<Container['volumeMounts']>[number] | undefined {
  const paths = clue.match(/(?<![\w/])\/[\w./-]+/g) ?? [];
  const holding = volumeMounts.filter(({ mountPath = '' }) =>
    paths.some((path) => `${path}/`.startsWith(`${mountPath.replace(/\/$/, '')}/`)),
  );
  return maxBy(holding, ({ mountPath = '' }) => mountPath.length);
}

/** Names the exact cause of an error that many programs report in the same words. */
export function knownErrors(fault: Fault, world: World): Fault {
  const { site } = fault;
  const clues = isGeneral(fault) ? (site?.clues?.slice(0, 2) ?? []) : [];
  const [match] = clues.flatMap((clue) =>
    signatures.filter(({ says }) => says.test(clue)).map((signature) => ({ clue, signature })),
  );
  if (!site || !match) return fault;
  const { clue, signature } = match;
  const scene = { site, clue, spec: containerSpecs(site.pod.spec).find(({ name }) => name === site.container) ?? {} };
  const [detail, fields] = circumstances[signature.cause]?.(scene) ?? [];
  const said = clip(headline({ line: 0, text: clue }), 140);
  const restated: Fault = {
    ...fault,
    cause: signature.cause,
    confidence: 'high',
    title: fault.cause.endsWith('probe-failing')
      ? `${qualifiedName(fault.object)} ${fault.symptom}: ${said}`
      : fault.title,
    explanation: compact([fault.explanation, signature.meaning, detail]).join(' '),
    evidence: [...fault.evidence, ...(fields ? [citeObject(site.pod, fields)] : [])],
    remedy: { ...fault.remedy, summary: signature.fix },
    touches: (field) => {
      const otherwise = fault.touches?.(field) ?? 0;
      if (signature.fields.test(field.path)) return Math.max(otherwise, 2);
      return otherwise > 1 || /\.(image|command|args)\b/.test(field.path) ? otherwise : 0;
    },
  };
  return signature.cause === 'volume-full' ? onClaim(world, restated, scene, said) : restated;
}

/** A full volume is the claim's fault, when it is one. */
function onClaim(world: World, fault: Fault, { site, spec, clue }: Scene, said: string): Fault {
  const claimOf = (name: string | undefined): string | undefined =>
    site.pod.spec?.volumes?.find((volume) => volume.name === name)?.persistentVolumeClaim?.claimName;
  const claims = (spec.volumeMounts ?? []).filter(({ name, readOnly }) => claimOf(name) && !readOnly);
  const mount =
    mountIn(spec, clue) ?? (claims.length === 1 && !/(?<![\w/])\/[\w.]+\//.test(clue) ? claims[0] : undefined);
  const name = claimOf(mount?.name);
  if (!name) {
    const volume = site.pod.spec?.volumes?.find((each) => each.name === mount?.name);
    return volume ? { ...fault, explanation: `${fault.explanation} That is volume ${clip(inline(volume))}.` } : fault;
  }
  const object = refTo('PersistentVolumeClaim', namespaceOf(site.pod), name);
  const claim = world.optional(() => world.get('PersistentVolumeClaim', object.namespace, name).value);
  const size = claim?.status?.capacity?.storage;
  const root: Fault = {
    cause: 'volume-full',
    object,
    severity: fault.severity,
    confidence: 'high',
    title: `Volume ${qualifiedName(object)}${size ? ` (${size})` : ''} is full: ${said}`,
    explanation: `Container ${spec.name} of ${qualifiedName(fault.object)} cannot write to ${mount?.mountPath}, where PersistentVolumeClaim ${name} is mounted. It says: "${said}".`,
    symptom: 'is full',
    evidence: [...fault.evidence.slice(0, 1), citeObject(site.pod, { mount, claim: name })],
    remedy: {
      summary: 'Free space on it, or raise spec.resources.requests.storage if its class can expand.',
      commands: [kubectlOn(object, 'edit')],
    },
    since: fault.since,
  };
  return { ...fault, leads: [...(fault.leads ?? []), { fault: root, link: `writes to ${mount?.mountPath}` }] };
}
