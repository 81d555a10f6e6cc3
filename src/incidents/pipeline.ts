import type { Alert } from '../domain/alerts.ts';
import { messageOf } from '../domain/errors.ts';
import type { AlertPolicy } from '../domain/incidents.ts';
import type { ProposalDesk } from '../domain/proposals.ts';
import type { Channel, Transaction } from '../domain/work.ts';
import { createConversations, type Rooms } from './chat/conversation.ts';
import type { TaskPort } from './chat/tasks.ts';
import { createCourier } from './courier.ts';
import { admitPortion } from './inbox-reader.ts';
import { createAlertRedactor } from './inbox-redactor.ts';
import { createInboxWriter } from './inbox-writer.ts';
import { admitAlerts } from './intake.ts';
import { createInvestigator, type InvestigatorOptions } from './investigator.ts';
import { createScheduler } from './morning/schedule.ts';
import { createPace } from './pace.ts';
import { defaultPolicy, isWanted } from './policy.ts';
import { observingProposals } from './proposals/observed.ts';
import type { Routing } from './routing.ts';
import { createRunDesk, type RunDesk } from './runs/desk.ts';
import { observingRuns } from './runs/observed.ts';
import type { PerformOptions } from './runs/perform.ts';
import { createRunner } from './runs/runner.ts';
import { createWorker } from './worker.ts';

export interface Receipt {
  /** Repeats included. */
  stored: number;
  /** Dropped by the policy. */
  ignored: number;
}

/** Everything between an alert's arrival and the delivery of its report. Each step is stored before the next. */
export interface Pipeline {
  /** Resolves once the alerts are durable, which is before they have an incident. If it rejects, send them again. */
  receive(alerts: readonly Alert[]): Promise<Receipt>;
  /** Admits the next few stored alerts to their incidents, as a started pipeline does by itself. False if none. */
  admit(): Promise<boolean>;
  /** The model's work: questions, approvals, and what it did. */
  runs: RunDesk;
  /** For a run that was queued past the desk, which would otherwise wait for the next poll. */
  wakeRuns(): void;
  /** Starts the workers, on what an earlier process left unfinished too. */
  start(): Promise<void>;
  /** Work that has not ended after `graceMs` is left for the next start. `receive` goes on storing alerts. */
  stop(graceMs: number): Promise<void>;
}

export interface PipelineOptions
  extends Omit<InvestigatorOptions, 'channels' | 'onReport' | 'share' | 'policy' | 'modelPolicy' | 'overviews'>,
    Pick<PerformOptions, 'model' | 'investigateThrough'> {
  /** By name. The outbox stores the name, so it must be the same after a restart. */
  channels: ReadonlyMap<string, Channel>;
  /** The channels in which people can answer. */
  rooms?: Rooms;
  /** Takes the requests that are made in those rooms. */
  tasks?: TaskPort | undefined;
  routes?: Routing['routes'];
  policy?: AlertPolicy;
  /** Without it nothing can be drafted, and no root cause is noted for a fix. */
  proposals?: ProposalDesk | undefined;
}

/** HolmesGPT cannot be kept from using its own tools. */
function overviewsBy(model: PipelineOptions['model']): InvestigatorOptions['overviews'] {
  if (!model || model.consultant.use === 'never' || model.consultant.engine.kind !== 'built-in') return undefined;
  return { use: 'always', concurrency: model.concurrency };
}

export function createPipeline(given: PipelineOptions): Pipeline {
  const store = observingProposals(observingRuns(given.store, given.observe), given.observe);
  const options = { ...given, store, policy: given.policy ?? defaultPolicy, proposes: given.proposals !== undefined };
  const { clusters, redact, observe, policy, model } = options;
  const channels = [...options.channels.keys()];
  const pace = createPace(wakeAll);
  const couriers = [...options.channels].map(([name, channel]) => createCourier(name, channel, options));
  const runner = createRunner({ ...options, channels, onReport: wakeAfterRun });
  const conversations = createConversations(options.rooms ?? new Map(), {
    ...options,
    hasModel: model !== undefined && model.consultant.use !== 'never',
    onHandled() {
      wakeAll();
      wakeRunner();
    },
  });
  const investigator = createInvestigator({
    ...options,
    channels,
    modelPolicy: model && { use: model.consultant.use, concurrency: model.concurrency },
    overviews: overviewsBy(model),
    share: pace.share,
    fleet: clusters.length > 1,
    onReport() {
      wakeCouriers();
      if (model) runner.wake();
    },
  });
  const admitter = createWorker({
    concurrency: 1,
    claim: async () => ((await admit()) ? ['admitted'] : []),
    run: async () => wakeLaterSteps(),
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
  const { sweep } = options;
  const schedulers = sweep?.schedule
    ? [createScheduler(sweep, { store, observe, admit: file, onQueued: wakeAll })]
    : [];
  const append = createInboxWriter(store, pace.workArrived);
  const redacted = createAlertRedactor(redact);
  let running = false;

  function file(tx: Transaction, alerts: readonly Alert[], now: number): Promise<unknown> {
    return admitAlerts(tx, alerts, { clusters, channels, routes: options.routes, policy, now });
  }

  async function admit(): Promise<boolean> {
    const portion = pace.portion();
    return portion !== undefined && admitPortion(portion, { store, observe, admit: file });
  }

  function wakeCouriers(): void {
    for (const courier of couriers) courier.wake();
  }

  function wakeAfterRun(): void {
    wakeCouriers();
    for (const conversation of conversations) conversation.wake();
  }

  function wakeLaterSteps(): void {
    investigator.wake();
    wakeCouriers();
  }

  function wakeAll(): void {
    if (!running) return;
    admitter.wake();
    wakeLaterSteps();
  }

  function wakeRunner(): void {
    if (running) runner.wake();
  }

  return {
    async receive(alerts) {
      pace.requestArrived();
      const wanted = alerts.filter((alert) => isWanted(alert, policy));
      if (wanted.length > 0) await append(redacted(wanted));
      const ignored = alerts.length - wanted.length;
      observe({ type: 'received', alerts: wanted.length, ignored });
      return { stored: wanted.length, ignored };
    },

    admit,

    runs: createRunDesk({ ...options, onQueued: wakeRunner }),
    wakeRuns: wakeRunner,

    async start() {
      await store.recover(Date.now());
      running = true;
      wakeAll();
      wakeRunner();
      for (const worker of [...schedulers, ...conversations]) worker.wake();
    },

    async stop(graceMs) {
      running = false;
      pace.stop();
      await Promise.all(
        [admitter, investigator, runner, ...schedulers, ...conversations, ...couriers].map((worker) =>
          worker.stop(graceMs),
        ),
      );
    },
  };
}
