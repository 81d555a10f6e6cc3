import { app, deployment, NOW, object } from '../../../diagnose/testing/cluster.ts';
import { sourceOf } from '../../../sources/files/objects.ts';
import { auditCluster, concludeAudit } from '../audit.ts';

export const privileged = (name) =>
  deployment(name, { spec: app({ securityContext: { privileged: true } }), pods: [{}] });
export const plain = (name) => deployment(name, { spec: app(), pods: [{}] });

export function clusterOf(name, items, { complete = true } = {}) {
  return sourceOf([object('Namespace', 'shop'), ...items.flat()], { name, logs: [], complete, now: NOW });
}

/** The whole audit of these clusters, by default with one check. A string is a cluster that failed. */
export async function audited(clusters, { settings = {}, checks = ['pod-security'], now = NOW, ...more } = {}) {
  const { signal } = new AbortController();
  const outcomes = await Promise.all(
    clusters.map(async (cluster) =>
      typeof cluster === 'string'
        ? { cluster, failed: 'It does not answer.' }
        : {
            cluster: cluster.name,
            value: await auditCluster({ cluster, settings, checks, now, redact: [], signal, ...more }),
          },
    ),
  );
  return concludeAudit(JSON.parse(JSON.stringify(outcomes)), settings, now);
}

export const names = (entries) => entries.map(({ object }) => object.name);
