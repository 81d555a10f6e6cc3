import type { Drafted } from '../../domain/proposals.ts';
import type { Finding } from '../../domain/report.ts';
import { memoryLimit } from './memory-limit.ts';
import { misspeltKey } from './misspelt-key.ts';
import { type Fix, type FixOrder, Unanswered } from './order.ts';
import { restoreDeleted, revertField } from './revert-field.ts';
import { ruleFor } from './rule-for.ts';
import { setField } from './set-field.ts';

const computed: Fix[] = [memoryLimit, misspeltKey, ruleFor, setField, restoreDeleted];

/** What worked before beats what is computed. But a new reference with a typo is meant, so it is corrected, not removed. */
function fixesFor({ change }: Finding): Fix[] {
  const onlyAdded = change?.via !== 'delete' && change?.fields.every(({ from }) => from === null);
  return [...(onlyAdded ? [misspeltKey] : []), revertField, ...computed];
}

/** The first fix that applies gives the patch, or the reason why there is none. */
export async function draftFix(order: FixOrder): Promise<Drafted> {
  try {
    for (const fix of fixesFor(order.finding)) {
      const drafted = await fix(order);
      if (drafted) return 'refused' in drafted ? order.gate.redactor.value(drafted) : drafted;
    }
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return { refused: order.gate.redactor.text(error.message), passing: true };
  }
  return {
    refused: `No change is to blame for this ${order.finding.cause}, and no fix for it can be computed. Follow the report's advice.`,
  };
}
