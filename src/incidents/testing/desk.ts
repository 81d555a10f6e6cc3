import { onTestFinished, vi } from 'vitest';
import { openStore } from '../../store/store.ts';
import { attemptReport } from '../attempt.ts';
import { conclude } from '../conclude.ts';
import { admitAlerts } from '../intake.ts';
import { defaultPolicy } from '../policy.ts';
import { expire } from '../reconcile.ts';
import { runDue } from '../upkeep.ts';

export const MINUTE = 60_000;

export function finding(fingerprint, rest = {}) {
  return { fingerprint, severity: 'critical', object: { kind: 'Deployment' }, change: null, evidence: [], ...rest };
}

/** Incidents on a real database and a clock of their own, worked step by step. `desk.found` is what a look finds. */
export async function openDesk({ policy: changes = {}, url = 'sqlite::memory:' } = {}) {
  const store = await openStore(url);
  let now = Date.parse('2026-01-01T10:00:00Z');
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now);
  onTestFinished(async () => {
    clock.mockRestore();
    await store.close();
  });
  const options = { store, channels: ['chat'], policy: { ...defaultPolicy, ...changes } };
  const claim = () => ({ limit: 1000, now, until: now + MINUTE });

  async function investigate(request) {
    desk.requests.push(request);
    const report = { status: 'concluded', summary: '', findings: [], evidence: [], gaps: [], alerts: request.alerts };
    return { report: { ...report, ...(await desk.found(request)) } };
  }

  async function run(job) {
    const incident = await store.incidents.get(job.incidentId, 20);
    const parts = { clusters: [{ name: 'prod' }], investigate, redact: [], deadlines: { investigation: MINUTE } };
    const { report } = await attemptReport(incident, job.attempt, new AbortController().signal, parts);
    await store.transact(async (tx) => {
      await tx.queue.complete(job, now);
      await conclude(tx, { incidentId: job.incidentId, report, retry: true }, { ...options, now });
    });
  }

  async function deliver({ outbox }) {
    for (let due = await outbox.claim('chat', claim()); due.length; due = await outbox.claim('chat', claim())) {
      for (const message of due) {
        desk.sent.push(message.notification);
        await outbox.complete(message);
      }
    }
  }

  const desk = {
    store,
    options,
    sent: [],
    requests: [],
    found: () => ({}),
    events: () => desk.sent.map(({ event }) => event),
    incidents: async () => (await store.incidents.list({ limit: 100 })).items,
    admit: (...alerts) =>
      store.transact((tx) => admitAlerts(tx, alerts, { ...options, clusters: [{ name: 'prod' }], now })),
    async pass(ms) {
      now += ms;
      await runDue(options);
      await expire(options);
      for (const job of await store.transact(({ queue }) => queue.claim(claim()))) await run(job);
      await store.transact(deliver);
    },
    async send(...alerts) {
      const ids = await desk.admit(...alerts);
      await desk.pass(0);
      return ids;
    },
    begin: (alert) => ({ ...alert, startsAt: new Date(now).toISOString() }),
    end: (alert) => ({ ...alert, status: 'resolved', endsAt: new Date(now).toISOString() }),
  };
  return desk;
}
