import { checkSettings } from '../fleet/audit/catalog.ts';
import { createAuditScheduler } from '../fleet/audit/schedule.ts';
import type { Board } from '../fleet/board/board.ts';
import type { Worker } from '../incidents/worker.ts';
import type { Telemetry } from '../server/telemetry.ts';
import type { Config } from './config/schema.ts';

/** Undefined without `audit.schedule`. It starts at the first `wake`. Throws on settings that name what does not exist. */
export function openAuditSchedule(config: Config, { store, desk }: Board, telemetry: Telemetry): Worker | undefined {
  const { audit: policy, clusters } = config;
  checkSettings(
    policy,
    clusters.map(({ name }) => name),
  );
  if (!policy.schedule) return undefined;
  const onRefused = (reason: string): void => telemetry.log.warn({ reason }, 'The scheduled audit cannot start yet');
  return createAuditScheduler({ policy, store, desk, observe: telemetry.observe, onRefused });
}
