import type { Alert } from '../domain/alerts.ts';
import type { Channel } from '../domain/work.ts';
import { createCourier } from './courier.ts';
import { groupAlerts, isIgnored } from './grouping.ts';
import { admit } from './intake.ts';
import { createInvestigator, type InvestigatorOptions } from './investigator.ts';

export interface Receipt {
  /** The ids of the incidents that the alerts belong to. */
  incidents: string[];
}

/** Everything between an alert's arrival and the delivery of its report. Each step is stored before the next. */
export interface Pipeline {
  /** Resolves once the alerts and their jobs are durable. If it rejects, none of them was stored. */
  receive(alerts: readonly Alert[]): Promise<Receipt>;
  /** Starts the workers, on what an earlier process left unfinished too. */
  start(): Promise<void>;
  /** Work that has not ended after `graceMs` is left for the next start. */
  stop(graceMs: number): Promise<void>;
}

export interface PipelineOptions extends Omit<InvestigatorOptions, 'channels' | 'onReport'> {
  /** By name. The outbox stores the name, so it must be the same after a restart. */
  channels: ReadonlyMap<string, Channel>;
}

export function createPipeline(options: PipelineOptions): Pipeline {
  const { store, redact, observe } = options;
  const channels = [...options.channels.keys()];
  const clusters = options.clusters.map(({ name }) => name);
  const couriers = [...options.channels].map(([name, channel]) => createCourier(name, channel, options));
  const investigator = createInvestigator({ ...options, channels, onReport: wakeCouriers });
  let started = false;

  function wakeCouriers(): void {
    for (const courier of couriers) courier.wake();
  }

  function wakeAll(): void {
    if (!started) return;
    investigator.wake();
    wakeCouriers();
  }

  return {
    async receive(alerts) {
      const wanted = alerts.filter((alert) => !isIgnored(alert));
      const groups = groupAlerts(wanted, { clusters, redact });
      const incidents = await store.transact(async (tx) => {
        const ids: string[] = [];
        for (const group of groups) ids.push(await admit(tx, group, { channels, now: Date.now() }));
        return ids;
      });
      wakeAll();
      observe({ type: 'received', alerts: wanted.length, ignored: alerts.length - wanted.length, incidents });
      return { incidents };
    },

    async start() {
      await store.recover(Date.now());
      started = true;
      wakeAll();
    },

    async stop(graceMs) {
      await Promise.all([investigator, ...couriers].map((worker) => worker.stop(graceMs)));
    },
  };
}
