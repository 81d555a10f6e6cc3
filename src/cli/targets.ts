import type { Alert } from '../domain/alerts.ts';
import { LookoutError } from '../domain/errors.ts';
import { builtIn, builtInKinds, matchKind } from '../domain/kinds.ts';
import type { Request, Target } from '../domain/request.ts';

export interface NamedObject {
  kind: string;
  name: string;
}

export interface ScopeFlags {
  namespace?: string;
  allNamespaces?: boolean;
}

function malformed(word: string): LookoutError {
  const hint = matchKind(word, builtInKinds)
    ? `Write ${word}/NAME, or leave it out to investigate the whole namespace.`
    : 'Write KIND/NAME, such as deploy/api, and give a namespace with -n.';
  return new LookoutError('input', { message: `"${word}" does not name an object.`, hint });
}

/** The two forms that kubectl takes: `deploy/api svc/api`, and `deploy api web`. */
export function parseObjects(words: readonly string[]): NamedObject[] {
  const [first = '', ...rest] = words;
  const spaced = rest.length > 0 && !words.some((word) => word.includes('/'));
  return (spaced ? rest.map((name) => `${first}/${name}`) : words).map((word) => {
    const [kind, name, extra] = word.split('/');
    if (!kind || !name || extra !== undefined) throw malformed(word);
    return { kind, name };
  });
}

/** What the command line asks for. Where it says nothing, the source decides: its namespace, its request, or all. */
export function requestFor(
  asked: ScopeFlags & { objects: NamedObject[]; alerts: Alert[] },
  source: { defaultNamespace: string | undefined; recorded?: Request },
): Request {
  const { objects, alerts } = asked;
  const namespace = asked.allNamespaces ? undefined : asked.namespace || source.defaultNamespace;
  if (objects.length > 0) {
    const targets = objects.map(({ kind, name }): Target => {
      if (matchKind(kind, [builtIn.Namespace])) return { type: 'namespace', namespace: name };
      return namespace === undefined ? { type: 'object', kind, name } : { type: 'object', kind, name, namespace };
    });
    return { targets, alerts };
  }
  const scoped = asked.allNamespaces || asked.namespace;
  if (!scoped && alerts.length > 0) return { targets: [], alerts };
  if (!scoped && source.recorded) return source.recorded;
  return { targets: [namespace === undefined ? { type: 'cluster' } : { type: 'namespace', namespace }], alerts };
}
