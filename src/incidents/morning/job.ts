import type { Incident } from '../../domain/incidents.ts';
import type { Report } from '../../domain/report.ts';
import type { Request } from '../../domain/request.ts';
import type { SweepScope } from '../../domain/sweeps.ts';
import type { Job, Store, Transaction } from '../../domain/work.ts';
import type { GateOptions } from '../../evidence/gate.ts';
import { conclude } from '../conclude.ts';
import type { Occasion } from '../notify.ts';
import { type ModelPolicy, scheduleRun } from '../runs/schedule.ts';
import { roleInFleetSweep, specialOf } from '../special-alerts.ts';
import { type Look, lookAround } from './look.ts';
import type { SweepPolicy } from './schedule.ts';

type Investigate = (request: Request, options: GateOptions) => Promise<{ report: Report }>;

export interface SweepOptions {
  store: Store;
  sweep?: SweepPolicy | undefined;
  /** Only if there is a model that can be kept from using tools. */
  overviews?: ModelPolicy | undefined;
  traced?: ((investigate: Investigate) => Investigate) | undefined;
}

/** One attempt at a sweep, in place of an investigation. */
export interface SweepJob {
  investigate: Investigate;
  /**
   * If another sweep of the scope has ended meanwhile, it gives the job back and yields true: the two would tell the
   * same news, and the older view could replace the newer.
   */
  yieldIfOvertaken(tx: Transaction, job: Job, now: number): Promise<boolean>;
  /** Stores the report, its messages and the next sweep's baseline. Call it after the job is completed. */
  conclude(tx: Transaction, report: Report, occasion: Occasion): Promise<void>;
}

export function tally(reports: readonly Report[]): { new: number; open: number; resolved: number } {
  const findings = reports.flatMap((report) => report.findings);
  const fresh = findings.filter(({ sweep }) => sweep?.state === 'new').length;
  return {
    new: fresh,
    open: findings.length - fresh,
    resolved: reports.flatMap(({ resolved }) => resolved ?? []).length,
  };
}

/** Undefined unless the incident asks for a sweep. */
export function sweepJobFor({ id, cluster, alerts }: Incident, options: SweepOptions): SweepJob | undefined {
  const alert = alerts.find((each) => specialOf(each) === 'sweep');
  if (!alert) return undefined;
  const { store, overviews, traced = (plain) => plain } = options;
  const scope: SweepScope = { cluster, namespace: alert.labels.sweep_namespace || null };
  // The sweep of the whole fleet tells of its parts.
  const isPart = roleInFleetSweep(alert) === 'part';
  let latest: Look | undefined;
  return {
    investigate: traced(async (_request, reading) => {
      latest = await lookAround(store, scope, reading);
      return latest;
    }),

    async yieldIfOvertaken(tx, job, now) {
      if (!latest || (await tx.sweeps.baseline(scope))?.sweep === latest.against) return false;
      await tx.queue.release(job, now);
      return true;
    },

    async conclude(tx, found, occasion) {
      const head = await tx.incidents.head(id);
      if (!head) return;
      // A look that ended past its deadline was told to nobody, so what it found must still be new next time.
      const look = latest?.report.id === found.id ? latest : undefined;
      const changed = look?.changed ?? false;
      const silent = options.sweep?.quiet === true && look !== undefined && !changed && !look.blind;
      const model = changed && !isPart ? overviews : undefined;
      const report = await scheduleRun(tx, { head, report: found, model }, occasion);
      await conclude(
        tx,
        { incidentId: id, report, retry: false },
        silent || isPart ? { ...occasion, channels: [] } : occasion,
      );
      const { at, status, summary } = report;
      await tx.sweeps.add({ id, ...scope, at, status, summary, ...tally([report]), changed, silent }, look?.baseline);
    },
  };
}
