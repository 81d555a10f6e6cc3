import type { Kind } from '../../domain/kinds.ts';
import type { LabelSelector } from '../../domain/objects.ts';

/** Whether any object could have this name. The API server admits no other, as each must be one path segment. */
export function isName(name: string): boolean {
  return /^[^/%\p{Cc}\p{Cs}]{1,1024}$/u.test(name) && name !== '.' && name !== '..';
}

/** Whether the selector's text would mean just what the selector does. */
export function isPlainSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): boolean {
  const isKey = (key = ''): boolean => /^([a-z0-9][a-z0-9.-]{0,252}\/)?[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i.test(key);
  const isValue = (value = ''): boolean => /^([a-z0-9]([\w.-]{0,61}[a-z0-9])?)?$/i.test(value);
  return (
    Object.entries(matchLabels).every(([key, value]) => isKey(key) && isValue(value)) &&
    matchExpressions.every(({ key, operator = '', values = [] }) => {
      const hasValues = /^(In|NotIn)$/.test(operator) && values.length > 0 && values.every(isValue);
      return isKey(key) && (hasValues || /^(Exists|DoesNotExist)$/.test(operator));
    })
  );
}

export function versionPath({ group, version }: Pick<Kind, 'group' | 'version'>): string {
  return `/${(group ? ['apis', group, version] : ['api', version]).map(encodeURIComponent).join('/')}`;
}

/** `rest` is the object's name, then any subresource. */
export function resourcePath(kind: Kind, namespace: string, ...rest: string[]): string {
  const scope = kind.namespaced && namespace ? ['namespaces', namespace] : [];
  return [versionPath(kind), ...[...scope, kind.plural, ...rest].map(encodeURIComponent)].join('/');
}

/** Empty parameters are left out. */
export function withQuery(path: string, parameters: Record<string, string>): string {
  return `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== ''))}`;
}

/**
 * The last check before any request: only the version, discovery, objects other than Secrets, and pod logs pass.
 * It admits no other subresource, because a GET of `exec`, `attach`, `proxy` or `portforward` is not a read.
 */
export function isReadOnlyPath(pathAndQuery: string): boolean {
  if (pathAndQuery === '/version') return true;
  const [start, root, ...segments] = (pathAndQuery.split('?')[0] ?? '').split('/').map(decode);
  if (start !== '' || (root !== 'api' && root !== 'apis') || !segments.every(isName)) return false;
  const core = root === 'api';
  const scoped = segments.slice(core ? 1 : 2);
  const namespaced = scoped[0] === 'namespaces' && scoped.length > 2;
  const [resource = '', , ...subresource] = namespaced ? scoped.slice(2) : scoped;
  if (/^(proxy|watch)$/i.test(resource) || (core && resource.toLowerCase() === 'secrets')) return false;
  return subresource.length === 0 || (core && namespaced && resource === 'pods' && subresource.join('/') === 'log');
}

export const reviewPaths = {
  SelfSubjectAccessReview: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
  SelfSubjectRulesReview: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
} as const;

/** A question about the caller's own rights: the only thing that is ever posted. */
export interface Review {
  kind: keyof typeof reviewPaths;
  spec: object;
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
