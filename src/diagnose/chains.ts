import { refKey } from '../domain/objects.ts';
import { compareText } from '../domain/text.ts';
import { examine } from './examine.ts';
import type { Fault, Lead } from './fault.ts';
import { faultKey } from './fault.ts';
import type { World } from './world.ts';

/** A way from a symptom to its root cause. A fault that is its own root has no steps. */
export interface Chain {
  steps: { fault: Fault; lead: Lead }[];
  root: Fault;
}

const MAX_STEPS = 12;

function causesOf(world: World, fault: Fault, depth = 0): { lead: Lead; cause: Fault }[] {
  if (fault.severity === 'info') return [];
  return (fault.leads ?? []).flatMap((lead) => {
    const found = 'fault' in lead ? [lead.fault] : examine(world, lead.to).filter(lead.accepts ?? (() => true));
    return found
      .filter((cause) => !cause.onlyLeads || (depth < 3 && causesOf(world, cause, depth + 1).length > 0))
      .filter((cause) => cause.severity !== 'info' && faultKey(cause) !== faultKey(fault))
      .map((cause) => ({ lead, cause }));
  });
}

/** The shortest chain to each deepest fault behind this one. */
export function chainsFrom(world: World, symptom: Fault): Chain[] {
  if (symptom.onlyLeads && causesOf(world, symptom).length === 0) return [];
  const reached = new Map<string, Chain>([[faultKey(symptom), { steps: [], root: symptom }]]);
  const deepest: Chain[] = [];
  for (const chain of reached.values()) {
    const causes = chain.steps.length < MAX_STEPS ? causesOf(world, chain.root) : [];
    if (causes.length === 0) deepest.push(chain);
    for (const { lead, cause } of causes) {
      if (!reached.has(faultKey(cause))) {
        reached.set(faultKey(cause), { steps: [...chain.steps, { fault: chain.root, lead }], root: cause });
      }
    }
  }
  return deepest.length ? deepest : [...reached.values()].sort(firstToFail).slice(0, 1);
}

/** Faults that blame each other have no deepest one: the first to fail among those with a cause of their own is taken. */
function firstToFail({ root: a }: Chain, { root: b }: Chain): number {
  const unproven = Number(a.confidence === 'low' || !a.site) - Number(b.confidence === 'low' || !b.site);
  const order = (a.since ?? Number.MAX_SAFE_INTEGER) - (b.since ?? Number.MAX_SAFE_INTEGER);
  return unproven || order || compareText(refKey(a.object), refKey(b.object));
}
