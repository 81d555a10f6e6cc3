import { citeObject } from '../diagnose/cite.ts';
import { kubectlOn } from '../diagnose/kubectl.ts';
import { type Expr, parsePromql } from '../diagnose/promql/parse.ts';
import { oneLine } from '../diagnose/promql/selectors.ts';
import { citeSeries, numberOf } from '../diagnose/series.ts';
import { builtInKinds, matchKind } from '../domain/kinds.ts';
import { describeRef, type Ref } from '../domain/objects.ts';
import { parseQuantity } from '../domain/quantity.ts';
import type { Answer, Query } from '../domain/queries.ts';
import type { Read } from '../domain/reads.ts';
import type { Comparison, MetricCheck, ObjectCheck, RunbookCheck } from '../domain/runbooks.ts';
import type { Series } from '../domain/signals.ts';
import { clip } from '../domain/text.ts';
import type { Citation } from '../evidence/book.ts';
import { valuesAt } from '../knowledge/runbooks/field-path.ts';
import { fillProse, fillQuery, fillText, type Lookup, Uncheckable } from '../knowledge/runbooks/template.ts';

export type Reader = <Q extends Query>(query: Q) => Promise<Read<Answer<Q>>>;

interface Seen {
  holds: boolean;
  /** What had to be true. */
  claim: string;
  citation: Citation;
  object?: Ref;
}

/** A check that could not be read, or had no data, neither holds nor fails. */
export type Outcome = Seen | { holds: undefined; why: string };

const comparing = new Set(['==', '!=', '>', '>=', '<', '<=']);
const objectName = /^[a-z\d][\w.:-]{0,252}$/i;

/** A number or a Kubernetes quantity, and otherwise NaN. */
export function amountOf(text: string): number {
  if (/^[+-]Inf$/.test(text)) return numberOf(text);
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?([numkMGTPE]|[KMGTPE]i)?$/.test(text) ? parseQuantity(text) : Number.NaN;
}

function satisfies(seen: string, { op, value }: Comparison): boolean {
  if (op === 'contains') return seen.toLowerCase().includes(value.toLowerCase());
  const [a, b] = [amountOf(seen), amountOf(value)];
  const same = a === b || seen.toLowerCase() === value.toLowerCase();
  if (op === '==' || op === '!=') return same === (op === '==');
  if (Number.isNaN(a) || Number.isNaN(b)) throw new Uncheckable('what it compares is not a number');
  return { '>': a > b, '>=': a >= b, '<': a < b, '<=': a <= b }[op];
}

/** Whether it yields series only while something is true. */
function filters(expr: Expr): boolean {
  if (expr.type !== 'binary') return false;
  if (expr.op === 'or') return expr.args.every(filters);
  if (expr.op === 'and') return expr.args.some(filters);
  return expr.op === 'unless' ? filters(expr.args[0]) : comparing.has(expr.op);
}

/** The query to send, and its tree. Throws Uncheckable. The PromQL grammar must be loaded. */
export function queryOf({ promql, comparison }: MetricCheck, lookup: Lookup): { expr: string; tree: Expr } {
  const expr = oneLine(fillQuery(promql, lookup));
  const tree = parsePromql(expr);
  if (!tree) throw new Uncheckable('its query is not valid PromQL');
  if (comparison) return { expr, tree };
  if (!filters(tree)) throw new Uncheckable('its query makes no comparison, such as "> 0.9"');
  if (/[<>=]\s*bool\b/i.test(expr.replace(/"(?:[^"\\]|\\.)*"/g, '')))
    throw new Uncheckable('a comparison with "bool" has a result even when it is false');
  return { expr, tree };
}

async function known<Q extends Query>(read: Reader, query: Q): Promise<Answer<Q> | undefined> {
  const answer = await read(query);
  if (answer.state === 'unknown') throw new Uncheckable(answer.reason);
  return answer.value;
}

function lastOf({ points }: Series): string {
  return points.at(-1)?.[1] ?? 'NaN';
}

async function checkMetric(check: MetricCheck, lookup: Lookup, read: Reader): Promise<Seen> {
  const { expr, tree } = queryOf(check, lookup);
  const seriesOf = async (text: string): Promise<Series[]> =>
    ((await known(read, { type: 'promql', expr: text })) ?? []).filter((each) => lastOf(each) !== 'NaN');
  const comparison = check.comparison && { ...check.comparison, value: fillText(check.comparison.value, lookup) };
  if (comparison && Number.isNaN(amountOf(comparison.value))) throw new Uncheckable('what it compares is not a number');
  const claim = comparison ? `${expr} ${comparison.op} ${comparison.value}` : expr;
  const series = await seriesOf(expr);
  const holding = comparison ? series.filter((each) => satisfies(lastOf(each), comparison)) : series;
  if (holding.length > 0) return { holds: true, claim, citation: citeSeries(expr, holding) };
  // A false comparison and a missing metric both yield nothing. Only the measure itself tells them apart.
  const sides = !comparison && tree.type === 'binary' && comparing.has(tree.op) ? tree.args : [];
  const measures = sides.filter(({ text }) => Number.isNaN(Number(text))).map(({ text }) => text);
  const measured = measures.length > 0 ? await Promise.all(measures.map(seriesOf)) : [series];
  if (measured.some((each) => each.length === 0)) throw new Uncheckable(`there is no data for ${clip(expr)}`);
  if (measured.flat().some(({ incomplete }) => incomplete)) throw new Uncheckable('the answer was not whole');
  return { holds: false, claim, citation: citeSeries(measures[0] ?? expr, measured[0] ?? []) };
}

async function refOf(check: ObjectCheck, lookup: Lookup, read: Reader): Promise<Ref> {
  const type =
    matchKind(check.kind, builtInKinds) ?? matchKind(check.kind, (await known(read, { type: 'kinds' })) ?? []);
  if (!type) throw new Uncheckable(`the cluster has no kind "${check.kind}"`);
  const name = fillText(check.object, lookup);
  const namespace = type.namespaced ? fillText(check.namespace ?? '$namespace', lookup) : '';
  if (!objectName.test(name) || (type.namespaced && !objectName.test(namespace)))
    throw new Uncheckable('its name or namespace is not one that an object can have');
  return { group: type.group, kind: type.kind, namespace, name };
}

async function checkObject(check: ObjectCheck, lookup: Lookup, read: Reader): Promise<Seen> {
  const ref = await refOf(check, lookup, read);
  const object = await known(read, { type: 'get', ...ref });
  const { test } = check;
  if ('exists' in test) {
    const state = (exists: boolean): string => `${describeRef(ref)} ${exists ? 'exists' : 'does not exist'}`;
    const citation = { source: 'kubernetes', query: kubectlOn(ref, 'get'), excerpt: state(object !== undefined) };
    return { holds: test.exists === (object !== undefined), claim: state(test.exists), citation, object: ref };
  }
  if (!object) throw new Uncheckable(`${describeRef(ref)} does not exist`);
  const values = valuesAt(object, test.field).filter((value) => !value.includes('[redacted'));
  if (values.length === 0) throw new Uncheckable(`${describeRef(ref)} has no readable value at ${test.field}`);
  const comparison = { ...test.comparison, value: fillText(test.comparison.value, lookup) };
  return {
    holds: values.some((value) => satisfies(value, comparison)),
    claim: `${describeRef(ref)} has ${test.field} ${comparison.op} ${comparison.value}`,
    citation: citeObject(object, { [test.field]: values.join(', ') }),
    object: ref,
  };
}

export async function runCheck(check: RunbookCheck, lookup: Lookup, read: Reader): Promise<Outcome> {
  try {
    const seen = await ('promql' in check ? checkMetric(check, lookup, read) : checkObject(check, lookup, read));
    return check.name ? { ...seen, claim: fillProse(check.name, lookup) } : seen;
  } catch (error) {
    if (error instanceof Uncheckable) return { holds: undefined, why: error.message };
    throw error;
  }
}
