import type { Alert } from '../domain/alerts.ts';

const unevaluated = new Map([
  ['DatasourceNoData', 'its query returned no data'],
  ['DatasourceError', 'its query failed'],
]);
const claims = new Set(['summary', 'description', 'message']);

function valuesIn(values: unknown): Alert['values'] {
  if (typeof values !== 'object' || values === null || Array.isArray(values)) return undefined;
  const numbers = Object.entries(values).filter(([, value]) => value === null || Number.isFinite(value));
  return numbers.length > 0 ? Object.fromEntries(numbers) : undefined;
}

/** Grafana keeps the rule's text when it cannot evaluate the rule, though that text tells of a fault that nobody saw. */
function truthfulAnnotations({ labels, annotations }: Alert): Alert['annotations'] {
  const why = unevaluated.get(labels.alertname ?? '');
  if (!why || !labels.rulename) return annotations;
  const renamed = Object.entries(annotations).map(([name, text]) => [claims.has(name) ? `rule_${name}` : name, text]);
  return { ...Object.fromEntries(renamed), summary: `Grafana could not evaluate "${labels.rulename}": ${why}.` };
}

/** Adds what only Grafana sends. None of it is needed, so a field of another shape is passed over. */
export function withGrafanaFields(alert: Alert, sent: Record<string, unknown>): Alert {
  const result = { ...alert, annotations: truthfulAnnotations(alert) };
  const values = valuesIn(sent.values);
  if (values) result.values = values;
  if (typeof sent.ruleUID === 'string' && /^[\w-]{1,40}$/.test(sent.ruleUID)) {
    // Grafana's own name for it, which it strips before sending.
    result.labels = { ...alert.labels, __alert_rule_uid__: sent.ruleUID };
  }
  return result;
}
