import { collect } from '../diagnose/collect.ts';
import { uniqueBy } from '../diagnose/collections.ts';
import { World } from '../diagnose/world.ts';
import { builtIn, builtInKinds, matchKind } from '../domain/kinds.ts';
import { nearest } from '../domain/near.ts';
import { type BuiltIn, type Ref, refOf } from '../domain/objects.ts';
import type { Request, Target } from '../domain/request.ts';
import type { Gate } from '../evidence/gate.ts';
import { type Mention, mentionsIn } from './question-words.ts';
import { resolveTarget, type Scope } from './targets.ts';

const maxTargets = 8;
/** Where two kinds share a name, the earlier one is meant. */
const namedKinds: BuiltIn[] = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job', 'Service', 'Node'];

interface Found {
  targets: Target[];
  /** A sentence for each name that nothing has. */
  missing: string[];
}

interface Given {
  namespace?: string | undefined;
  request?: Request | undefined;
}

async function look(gate: Gate, target: Target): Promise<Scope> {
  const world = new World(gate.now, []);
  return collect(world, gate, () => resolveTarget(world, target));
}

function whyMissing({ missing }: Scope): string[] {
  if (!missing) return [];
  return [
    /^Did you mean|^There is one/.test(missing.hint ?? '') ? `${missing.message} ${missing.hint}` : missing.message,
  ];
}

async function listed(gate: Gate, kinds: BuiltIn[], namespaces: string[]): Promise<Ref[]> {
  const reads = kinds.flatMap((kind) => {
    const { group, namespaced } = builtIn[kind];
    return (namespaced ? namespaces : ['']).map((namespace) => gate.read({ type: 'list', group, kind, namespace }));
  });
  return (await Promise.all(reads)).flatMap(({ value = [] }) => value.map(refOf));
}

/** Stricter than `nearest`, since most words of a question are no names at all. */
function misspelt(word: string, names: string[]): string | undefined {
  const alike = names.filter((name) => Math.abs(name.length - word.length) <= 1 && name[0] === word[0]);
  return word.length >= 4 ? nearest(word, alike) : undefined;
}

function nothingNamed(what: string, word: string, names: string[]): string {
  const meant = misspelt(word, names);
  return `Found no ${what} named "${word}".${meant ? ` Did you mean "${meant}"?` : ''}`;
}

/** One object for each namespace that has the name, or only those at home if there are any. */
function objectsNamed(name: string, refs: Ref[], home: string[]): Target[] {
  const all = uniqueBy(
    refs.filter((ref) => ref.name === name),
    ({ namespace }) => namespace,
  );
  const near = all.filter(({ namespace }) => home.includes(namespace));
  return (near.length ? near : all).map(({ kind, namespace }) => ({
    type: 'object',
    kind,
    name,
    ...(namespace && { namespace }),
  }));
}

/** Looks for the words that came without a kind. A pod that is gone leads to the workload whose name it extends. */
async function findBare(gate: Gate, words: Mention[], places: string[], home: string[]): Promise<Found> {
  const searched = places.length ? places : ['', ...home];
  const refs = await listed(gate, namedKinds, searched);
  const unmatched = words.filter(({ name }) => !refs.some((ref) => ref.name === name));
  if (unmatched.length === words.length || unmatched.some(({ name }) => name.includes('-'))) {
    refs.push(...(await listed(gate, ['Pod'], searched)));
  }
  const names = refs.map(({ name }) => name);
  const found: Found = { targets: [], missing: [] };
  for (const { name, sure } of words) {
    const exact = objectsNamed(name, refs, home);
    const stem = [/-[a-z0-9]{6,10}-[a-z0-9]{5}$/, /-(\d+|[b-df-hj-np-tv-z2-9]{5})$/]
      .map((suffix) => name.replace(suffix, ''))
      .find((each) => each !== name && names.includes(each));
    found.targets.push(...(exact.length || !stem ? exact : objectsNamed(stem, refs, home)));
    if (exact.length === 0 && refs.length > 0 && (sure || stem)) {
      found.missing.push(nothingNamed('workload, pod, Service or node', name, names));
    }
  }
  return found;
}

async function findTyped(gate: Gate, { kind = '', name, namespace, sure }: Mention, places: string[]): Promise<Found> {
  const scopes = await Promise.all(
    (namespace ? [namespace] : places.length ? places : [undefined]).map(async (place) => {
      const target: Target = { type: 'object', kind, name, ...(place && { namespace: place }) };
      return { target, scope: await look(gate, target) };
    }),
  );
  const held = scopes.filter(({ scope }) => scope.objects.length > 0 || (sure && !scope.missing));
  const missing = sure && held.length === 0 ? scopes.flatMap(({ scope }) => whyMissing(scope)) : [];
  return { targets: held.map(({ target }) => target), missing };
}

/** `a/b` is a kind and a name, a namespace and a name, or just two words. */
async function readSlash(gate: Gate, mention: Mention, namespaces: string[]): Promise<Mention[]> {
  const { kind, name } = mention;
  if (kind === undefined || matchKind(kind, builtInKinds) || /^secrets?$/.test(kind)) return [mention];
  if (namespaces.includes(kind)) {
    return [
      { name: kind, place: true },
      { name, sure: true },
    ];
  }
  return matchKind(kind, (await gate.read({ type: 'kinds' })).value ?? []) ? [mention] : [{ name: kind }, { name }];
}

function namespacesOf({ targets, alerts }: Request): string[] {
  const named = targets.map((target) => ('namespace' in target ? target.namespace : undefined));
  return [...new Set([...named, ...alerts.map(({ labels }) => labels.namespace)])].flatMap((name) => name || []);
}

async function findNamed(gate: Gate, question: string, { namespace, request }: Given): Promise<Found> {
  const home = namespace ? [namespace] : request ? namespacesOf(request) : [];
  const served = (await listed(gate, ['Namespace'], [])).map(({ name }) => name);
  // A file, or an identity that may not list namespaces, still shows those that hold something.
  const held = served.length ? [] : await listed(gate, [...namedKinds, 'Pod'], ['', ...home]);
  const namespaces = [...new Set([...served, ...held.flatMap((ref) => ref.namespace || [])])];
  const mentions = (await Promise.all(mentionsIn(question).map((each) => readSlash(gate, each, namespaces)))).flat();

  const spaces = mentions.filter(
    ({ kind, name, place }) => !kind && namespaces.includes(name) && (place || name !== 'default'),
  );
  const unlisted = mentions.filter((each) => each.place && !spaces.includes(each));
  const checked = await Promise.all(
    unlisted
      .filter(({ name, sure }) => sure || misspelt(name, namespaces))
      .slice(0, maxTargets)
      .map(async ({ name, sure }) => ({ name, sure, scope: await look(gate, { type: 'namespace', namespace: name }) })),
  );
  const hidden = checked.filter(({ scope }) => scope.objects.length > 0).map(({ name }) => name);
  const stated = [...new Set([...spaces.filter(({ place }) => place).map(({ name }) => name), ...hidden])];
  const places = stated.length ? stated : namespace ? [namespace] : [];

  const typed = mentions.filter(({ kind }) => kind).slice(0, maxTargets);
  const explicit = await Promise.all(typed.map((each) => findTyped(gate, each, places)));
  const settled = new Set([
    ...[...spaces, ...checked.filter(({ sure }) => sure)].map(({ name }) => name),
    ...typed.filter((_, at) => explicit[at]?.targets.length).map(({ name }) => name),
  ]);
  const told = typed.filter((_, at) => explicit[at]?.missing.length).map(({ name }) => name);
  const words = mentions.filter(({ kind, name }) => !kind && !settled.has(name));
  const bare = await findBare(gate, [...words, ...told.map((name) => ({ name }))], places, home);

  const objects = [...explicit, bare].flatMap(({ targets }) => targets);
  const isObject = (name: string): boolean => objects.some((each) => 'name' in each && each.name === name);
  const narrowed = (name: string): boolean => objects.some((each) => 'namespace' in each && each.namespace === name);
  const whole = [...spaces.map(({ name }) => name), ...hidden].filter((name) => !narrowed(name));
  return {
    targets: [...objects, ...whole.map((name): Target => ({ type: 'namespace', namespace: name }))],
    missing: [
      ...checked.filter(({ name }) => !isObject(name)).flatMap(({ scope }) => whyMissing(scope)),
      ...explicit.flatMap(({ missing }) => missing),
      ...bare.missing.filter((line) => !told.some((name) => line.includes(`named "${name}"`))),
    ],
  };
}

/** What to investigate for a question: what it names, else what was given, else the cluster. All of it exists. */
export async function scopeOfQuestion(
  gate: Gate,
  question: string,
  given: Given,
): Promise<{ request: Request; missing: string[] }> {
  const { namespace, request } = given;
  const alerts = request?.alerts ?? [];
  const named = await findNamed(gate, question, given);
  const missing = [...named.missing];
  const done = (targets: Target[]): { request: Request; missing: string[] } => ({
    request: { targets, alerts },
    missing: [...new Set(missing)].slice(0, maxTargets),
  });

  const targets = uniqueBy(named.targets, (target) => JSON.stringify(target));
  if (targets.length > maxTargets)
    missing.push(`Only the first ${maxTargets} of the ${targets.length} things named were investigated.`);
  if (targets.length > 0) return done(targets.slice(0, maxTargets));
  if (request?.targets.length === 0 && alerts.length > 0) return done([]);
  for (const wider of [request?.targets ?? [], namespace ? [{ type: 'namespace', namespace } as const] : []]) {
    const scopes = await Promise.all(wider.map((target) => look(gate, target)));
    missing.push(...scopes.flatMap(whyMissing));
    const existing = wider.filter((_, at) => !scopes[at]?.missing);
    if (existing.length > 0) return done(existing);
  }
  return done([{ type: 'cluster' }]);
}
