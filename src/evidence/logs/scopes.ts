/** The part of a service's work that a line is about. */
export interface Scope {
  /** `endpoint`, `tenant`, `shard`, ... */
  kind: string;
  value: string;
  /** As it stands in the line. */
  text: string;
}

const KINDS =
  'tenant|customer|org|account|merchant|shard|partition|region|zone|upstream|backend|dependency|provider|host|peer|replica|node|broker|topic|queue|table|bucket|route|endpoint|path|url|uri|handler|client_version';
const NAMED = new RegExp(
  `\\b(${KINDS})(?:_?(?:id|name|addr))?(?:"?[=:] ?"?|[ -](?=[\\w-]*\\d))([\\w/][\\w./:-]{0,79})`,
  'gi',
);
const REQUESTED = /\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) (\/[\w./-]{0,79})/;
/** An id in a path, and all after it. */
const ID_SEGMENT = /(?<=\/)(?!v\d+\b)[^/]*\d.*/;
const READ_LENGTH = 600;

/** At most one of each kind. */
export function scopesIn(line: string): Scope[] {
  const head = line.slice(0, READ_LENGTH);
  const scopes = new Map<string, Scope>();
  const addPath = (path: string): void => {
    const value = path.replace(ID_SEGMENT, '');
    scopes.set('endpoint', { kind: 'endpoint', value, text: value });
  };
  for (const [whole, key = '', found = ''] of head.matchAll(NAMED)) {
    const [kind, value] = [key.toLowerCase(), found.replace(/[.:]+$/, '')];
    if (value.startsWith('/')) addPath(value);
    else if (!scopes.has(kind)) scopes.set(kind, { kind, value, text: whole.replace(/[.:]+$/, '') });
  }
  const path = REQUESTED.exec(head)?.[1];
  if (path) addPath(path);
  return [...scopes.values()];
}

export function namesScope(line: string, { text }: Scope): boolean {
  const at = line.indexOf(text);
  return at >= 0 && (text.endsWith('/') || !/[\w-]/.test(line.charAt(at + text.length)));
}
