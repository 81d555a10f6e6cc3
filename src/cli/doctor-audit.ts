import type { Check } from '../domain/checks.ts';
import { LookoutError } from '../domain/errors.ts';
import { count } from '../domain/text.ts';
import type { Config } from './config/schema.ts';

type Settings = Pick<Config, 'audit' | 'clusters'>;

async function examine({ audit, clusters }: Settings): Promise<Check> {
  const { checkSettings } = await import('../fleet/audit/catalog.ts');
  const names = clusters.map(({ name }) => name);
  try {
    checkSettings(audit, names);
  } catch (error) {
    if (!(error instanceof LookoutError)) throw error;
    return { name: 'audit', status: 'failed', detail: error.message };
  }
  const detail = `${count(audit.exceptions?.length ?? 0, 'exception')}, and no unknown rule.`;
  return { name: 'audit', status: 'ok', detail };
}

/** Finds what would stop `audit` and `serve` at their start. */
export function checkAudit(config: Settings): Promise<Check>[] {
  const { exceptions = [], compare = [] } = config.audit;
  return exceptions.length + compare.length > 0 ? [examine(config)] : [];
}
