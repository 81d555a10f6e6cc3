import { present, unknown } from '../../../../domain/reads.ts';
import { parsePromql } from '../../../promql/parse.ts';
import { NOW } from '../../../testing/cluster.ts';

export const rule = (name, expr, more = {}) => ({
  type: 'alerting',
  name,
  group: 'test',
  expr,
  forSeconds: 0,
  keepFiringForSeconds: 0,
  intervalSeconds: 60,
  labels: {},
  ...more,
});

/** A stored series. `valueAt` takes minutes before NOW, and gives undefined for no sample. */
export const stored = (name, labels = {}, valueAt = () => 1) => ({ labels: { __name__: name, ...labels }, valueAt });

function matches({ metric, matchers }, labels) {
  const holds = ({ label, op, value }) =>
    (op.endsWith('~') ? new RegExp(`^(?:${value})$`).test(labels[label] ?? '') : (labels[label] ?? '') === value) !==
    op.startsWith('!');
  return (!metric || labels.__name__ === metric) && matchers.every(holds);
}

const comparisons = { '>': (a, b) => a > b, '<': (a, b) => a < b, '==': (a, b) => a === b };

/** Knows selectors, comparisons with a number and absent(). Anything else passes its last argument through. */
function evaluate(expr, data) {
  if (expr.type === 'selector') return data.filter(({ labels }) => matches(expr, labels));
  if (expr.args.length === 0) return [];
  const inner = evaluate(expr.type === 'binary' ? expr.args[0] : expr.args.at(-1), data);
  if (expr.name === 'absent') {
    return [
      { labels: {}, valueAt: (ago) => (inner.some(({ valueAt }) => valueAt(ago) !== undefined) ? undefined : 1) },
    ];
  }
  const compare = comparisons[expr.op];
  const kept = (labels) =>
    expr.name === 'count' ? Object.fromEntries(expr.grouping.labels.map((name) => [name, labels[name]])) : labels;
  return inner.map(({ labels, valueAt }) => ({
    labels: kept(labels),
    valueAt: (ago) => (!compare || compare(valueAt(ago), Number(expr.args[1].text)) ? valueAt(ago) : undefined),
  }));
}

/** For `wrap`: a Prometheus that holds these rules and series. The real one is in test/live/rules.test.ts. */
export function withPrometheus(rules, data) {
  function answer(query) {
    if (query.type === 'rules') return present(rules.filter(({ name }) => !query.name || name === query.name));
    if (query.type === 'grafana-rule') return present(rules.find(({ group }) => group === query.uid));
    if (query.type === 'label-values') {
      const selected = query.match ? evaluate(parsePromql(query.match), data) : data;
      return present([...new Set(selected.flatMap(({ labels }) => labels[query.label] ?? []))]);
    }
    if (query.type !== 'promql') return unknown('not-configured', 'That is not configured.');
    const expr = parsePromql(query.expr);
    if (!expr) return { ...unknown('unavailable', 'Prometheus rejected a query.'), rejection: '1:1: parse error' };
    const minutes = query.range ? Array.from({ length: 181 }, (_, at) => 180 - at) : [0];
    const series = evaluate(expr, data).map(({ labels, valueAt }) => ({
      labels,
      points: minutes.flatMap((ago) =>
        valueAt(ago) === undefined ? [] : [[NOW / 1000 - ago * 60, `${valueAt(ago)}`]],
      ),
    }));
    return present(series.filter(({ points }) => points.length > 0));
  }
  return (source) => ({ ...source, signals: async (query) => answer(query) });
}
