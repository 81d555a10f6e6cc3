import { isMap, isScalar, parseAllDocuments, visit, type YAMLMap } from 'yaml';
import { lineStart } from '../patch/nodes.ts';
import { nextLine } from './entries.ts';
import type { Splice } from './merge.ts';

/** One definition of an alert, and how to give its field a value. */
export interface RuleSite {
  /** Null when the rule does not set the field. */
  current: string | null;
  set(value: string): Splice;
}

const units: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** Of a Prometheus duration such as `1h30m`. */
export function secondsOf(text: string | null): number {
  return [...(text ?? '').matchAll(/(\d+)(ms|[smhdw])/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (units[unit] ?? 0),
    0,
  );
}

function siteOf(text: string, rule: YAMLMap, field: string): RuleSite | undefined {
  const node = rule.get(field, true);
  if (isScalar(node) && node.range) {
    const quote = node.type === 'PLAIN' ? 0 : 1;
    const [at, end] = [node.range[0] + quote, node.range[1] - quote];
    return { current: String(node.value), set: (insert) => ({ at, remove: end - at, insert }) };
  }
  const { key, value } = rule.items.find((pair) => isScalar(pair.key) && pair.key.value === 'expr') ?? {};
  if (node !== undefined || !isScalar(key) || !isScalar(value) || !key.range || !value.range) return undefined;
  const [start, end] = [key.range[0], value.range[1]];
  const quote = key.type === 'PLAIN' ? '' : '"';
  const pair = (to: string): string => `${quote}${field}${quote}: ${quote}${to}${quote}`;
  if (rule.flow) return { current: null, set: (to) => ({ at: end, remove: 0, insert: `, ${pair(to)}` }) };
  const at = text.slice(0, nextLine(text, end)).trimEnd().length;
  const lead = `${text.includes('\r\n') ? '\r\n' : '\n'}${' '.repeat(start - lineStart(text, start))}`;
  return { current: null, set: (to) => ({ at, remove: 0, insert: `${lead}${pair(to)}` }) };
}

/** In a rule file, a PrometheusRule, Helm values, or a rule file that one of those holds as a block of text. */
export function ruleSites(text: string, alert: string, field: string): RuleSite[] {
  const sites: RuleSite[] = [];
  for (const document of parseAllDocuments(text)) {
    visit(document, (_, node) => {
      const site = isMap(node) && node.get('alert') === alert ? siteOf(text, node, field) : undefined;
      if (site) sites.push(site);
      if (!isScalar(node) || node.type !== 'BLOCK_LITERAL' || !node.range || !String(node.value).includes(alert))
        return;
      const offset = nextLine(text, node.range[0] + 1);
      for (const { current, set } of ruleSites(text.slice(offset, node.range[1]), alert, field)) {
        sites.push({ current, set: (to) => ({ ...set(to), at: set(to).at + offset }) });
      }
    });
  }
  return sites;
}
