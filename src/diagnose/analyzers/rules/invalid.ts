import type { Rule } from '../../../domain/signals.ts';
import { clip, sentence } from '../../../domain/text.ts';
import type { Fault } from '../../fault.ts';
import type { World } from '../../world.ts';
import { citeQuery, ruleRef } from './queries.ts';

function rejection(world: World, expr: string): string | undefined {
  const query = { type: 'promql', expr } as const;
  const read = world.peek(query);
  if (read.state !== 'unknown') return undefined;
  // Any other obstacle is a gap.
  if (read.rejection === undefined) world.read(query);
  return read.rejection;
}

/** A rule that Prometheus cannot evaluate. With `tryIt`, Prometheus is asked to, since the rule may not be loaded. */
export function invalidRule(world: World, rule: Rule, tryIt: boolean): Fault | undefined {
  const error = rule.lastError ?? (tryIt ? rejection(world, rule.expr) : undefined);
  if (error === undefined) return undefined;
  const what = /parse error/.test(error) ? 'does not parse' : 'fails to evaluate';
  const told = error.replace(/^invalid parameter "query": /, '');
  const join = /many-to-many|duplicate series|multiple matches/.test(error);
  return {
    cause: 'rule-invalid',
    object: ruleRef(rule.name),
    severity: 'warning',
    confidence: 'high',
    title: `${rule.name} ${what}: ${clip(told, 100)}`,
    explanation: `Prometheus says: ${sentence(clip(told, 400))} Until that is fixed, the rule ${rule.type === 'alerting' ? 'can neither fire nor resolve properly' : 'records nothing'}.`,
    symptom: what,
    evidence: [citeQuery(rule.expr, error)],
    remedy: {
      summary: join
        ? 'Make the "one" side of the join unique, for example with max by (the labels that it is joined on).'
        : 'Correct the expression, and try it in Prometheus.',
      commands: [],
    },
  };
}
