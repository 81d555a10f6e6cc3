import { onTestFinished } from 'vitest';
import { fingerprintOf } from '../../domain/alerts.ts';
import { mergeReports } from '../../fleet/merge-reports.ts';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { createPipeline } from '../pipeline.ts';

export function firing(labels = {}, rest = {}) {
  const all = { alertname: 'KubeDeploymentReplicasMismatch', namespace: 'shop', deployment: 'api', ...labels };
  const startsAt = '2026-01-01T10:00:00.000Z';
  return { fingerprint: fingerprintOf(all), status: 'firing', labels: all, annotations: {}, startsAt, ...rest };
}

export function resolved(alert) {
  return { ...alert, status: 'resolved', endsAt: new Date(Date.parse(alert.startsAt) + 60_000).toISOString() };
}

export async function reportAlerts({ alerts }, { cluster }) {
  return {
    report: {
      status: 'concluded',
      summary: `Looked at ${cluster.name}.`,
      alerts,
      findings: [],
      evidence: [],
      gaps: [],
    },
  };
}

/** The real pipeline and database, with a stand-in for the investigation and a channel that records. Not started. */
export async function testPipeline(options = {}) {
  const store = options.store ?? (await temporaryStore()).store;
  const sent = [];
  const activities = [];
  async function record({ notification }) {
    sent.push(notification);
    return { outcome: 'sent' };
  }
  const pipeline = createPipeline({
    store,
    clusters: [{ name: 'prod' }],
    investigate: reportAlerts,
    mergeReports,
    redact: [],
    deadlines: { investigation: 120_000 },
    observe: (activity) => activities.push(activity),
    ...options,
    channels: new Map(Object.entries({ ...options.channels, record })),
  });
  onTestFinished(() => pipeline.stop(0));
  const incidents = async () => (await store.incidents.list({ limit: 100 })).items;
  return { pipeline, store, sent, activities, incidents };
}
