import type { Alert } from '../../../domain/alerts.ts';
import type { Rule } from '../../../domain/signals.ts';
import { maxBy } from '../../collections.ts';
import { oneLine } from '../../promql/selectors.ts';
import type { World } from '../../world.ts';

export interface FoundRule extends Rule {
  /** From a link, only the expression is known. */
  origin: 'prometheus' | 'grafana' | 'link';
}

/** The link is only read as text. */
function linkedExpression({ generatorURL = '' }: Alert): string | undefined {
  return new URLSearchParams(/\?([^#]*)/.exec(generatorURL)?.[1]).get('g0.expr') || undefined;
}

function grafanaUid({ labels, generatorURL = '' }: Alert): string | undefined {
  return labels.__alert_rule_uid__ ?? /\/alerting\/grafana\/([\w-]+)\/view/.exec(generatorURL)?.[1];
}

/** Undefined while it is being read, and when no source has it. */
export function findRule(alert: Alert, world: World): FoundRule | undefined {
  const name = alert.labels.alertname ?? '';
  const uid = grafanaUid(alert);
  if (uid) {
    const rule = world.read({ type: 'grafana-rule', uid }).value;
    return rule && { ...rule, origin: 'grafana' };
  }
  const query = { type: 'rules', name } as const;
  if (!name || world.isPending(query)) return undefined;
  const linked = linkedExpression(alert);
  const named = (world.peek(query).value ?? []).filter((rule) => rule.type === 'alerting' && rule.name === name);
  const rule = maxBy(named, ({ labels, expr }) => {
    const fixed = Object.entries(labels).filter(([, value]) => !value.includes('{{'));
    const agreement = fixed.reduce((sum, [label, value]) => sum + (alert.labels[label] === value ? 1 : -10), 0);
    return agreement + (linked && oneLine(linked) === oneLine(expr) ? 100 : 0);
  });
  if (rule) return { ...rule, origin: 'prometheus' };
  const unknownRest = { group: '', forSeconds: 0, keepFiringForSeconds: 0, intervalSeconds: 0, labels: {} };
  return linked ? { ...unknownRest, type: 'alerting', name, expr: linked, origin: 'link' } : undefined;
}
