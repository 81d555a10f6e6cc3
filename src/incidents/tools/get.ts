import { stringify } from 'yaml';
import { z } from 'zod';
import { kubectl, kubectlOn, typedName } from '../../diagnose/kubectl.ts';
import { builtInKinds, type Kind, matchKind } from '../../domain/kinds.ts';
import { didYouMean } from '../../domain/near.ts';
import { type KubeObject, refOf } from '../../domain/objects.ts';
import { absent, mapRead, present, type Read, unknown } from '../../domain/reads.ts';
import type { Sighting } from '../../domain/tools.ts';
import type { Gate } from '../../evidence/gate.ts';
import { tableOf, withoutNoise } from './objects.ts';
import { defineTool, kindName, namespaceFor, namespaceName, objectName, type Seen, type ToolMaker } from './tool.ts';

const labels = z
  .string()
  .max(300)
  .regex(/^[\w./-]+=[\w.-]*(, ?[\w./-]+=[\w.-]*)*$/, 'must look like app=api,tier=web');

async function kindOf(gate: Gate, typed: string): Promise<Read<Kind>> {
  const served = matchKind(typed, builtInKinds) ? present(builtInKinds) : await gate.read({ type: 'kinds' });
  if (served.state !== 'present') return served;
  const kind = matchKind(typed, served.value);
  if (kind) return present(kind);
  const hint = didYouMean(
    typed,
    [...builtInKinds, ...served.value].map((each) => each.kind),
  );
  return unknown('unavailable', `No such kind is known. ${hint ?? 'Name it as for kubectl get.'}`);
}

function describe(object: KubeObject, gate: Gate): Sighting {
  const excerpt = stringify(withoutNoise(gate.redactor.value(object)), {
    lineWidth: 0,
    indentSeq: false,
    aliasDuplicateObjects: false,
  });
  return { source: 'kubernetes', query: kubectlOn(refOf(object), 'get', '-o', 'yaml'), excerpt: excerpt.trimEnd() };
}

async function getOne(gate: Gate, { group, kind, namespaced }: Kind, namespace: string, name: string): Promise<Seen> {
  if (namespace || !namespaced) {
    return mapRead(await gate.read({ type: 'get', group, kind, namespace, name }), (object) => [
      describe(object, gate),
    ]);
  }
  const read = await gate.read({ type: 'list', group, kind, namespace, fields: { 'metadata.name': name } });
  if (read.value?.length === 0) return gate.cluster.live ? absent : unknown('left-out', 'The input does not hold it.');
  return mapRead(read, (objects) => objects.map((object) => describe(object, gate)));
}

async function list(
  gate: Gate,
  { group, kind, namespaced }: Kind,
  namespace: string,
  selector?: string,
): Promise<Seen> {
  const matchLabels = selector && Object.fromEntries(selector.split(/, ?/).map((pair) => pair.split('=')));
  const read = await gate.read({
    type: 'list',
    group,
    kind,
    namespace,
    ...(matchLabels && { labels: { matchLabels } }),
  });
  const type = typedName({ group, kind, namespace, name: '' }).slice(0, -1);
  const query = kubectl(
    namespace,
    'get',
    type,
    ...(namespaced && !namespace ? ['-A'] : []),
    ...(selector ? ['-l', selector] : []),
  );
  return mapRead(read, (objects) => [{ source: 'kubernetes', query, excerpt: tableOf(objects, gate) }]);
}

export const getTool: ToolMaker = (context) =>
  defineTool({
    name: 'get',
    description: 'One Kubernetes object, or without name a table of them. namespace "*" is all. labels: a=b,c=d',
    shape: { kind: kindName, name: objectName.optional(), namespace: namespaceName, labels: labels.optional() },
    async run(input) {
      const kind = await kindOf(context.gate, input.kind);
      if (kind.state !== 'present') return kind;
      const namespace = kind.value.namespaced ? namespaceFor(input.namespace, context) : '';
      if (input.name) return getOne(context.gate, kind.value, namespace, input.name);
      return list(context.gate, kind.value, namespace, input.labels);
    },
  });
