import type { KubeObject } from '../../domain/objects.ts';

export interface Redactor {
  text(text: string): string;
  lines(): (line: string) => string;
  object(object: KubeObject): KubeObject;
  value<T>(value: T): T;
}

const ASSIGNED = /(?:password|secret|token)=([^\s"[\\]+)/gi;

export function createRedactor(patterns: readonly RegExp[] = []): Redactor {
  const numbers = new Map<string, number>();
  const all = [ASSIGNED, ...patterns.map((p) => new RegExp(p, `${p.flags.replace('g', '')}g`))];
  function hide(match: string, group: unknown): string {
    const secret = typeof group === 'string' ? group : match;
    if (!numbers.has(secret)) numbers.set(secret, numbers.size + 1);
    return match.replace(secret, `[redacted-${numbers.get(secret)}]`);
  }
  const text = (input: string): string => all.reduce((out, pattern) => out.replace(pattern, hide), input);
  const value = <T>(input: T): T =>
    JSON.parse(JSON.stringify(input, (_, v) => (typeof v === 'string' ? text(v) : (v ?? undefined))));
  return { text, lines: () => text, object: value, value };
}
