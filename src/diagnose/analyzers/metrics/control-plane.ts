import type { Ref } from '../../../domain/objects.ts';
import { compact, maxBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { kubectl } from '../../kubectl.ts';
import { citeSeries, formatNumber, formatPercent, latest } from '../../series.ts';
import type { World } from '../../world.ts';
import { screen, toldOf } from './ask.ts';

const apiServer: Ref = { group: '', kind: 'Service', namespace: 'default', name: 'kubernetes' };
const etcd: Ref = { group: '', kind: 'ControlPlane', namespace: '', name: 'etcd' };

const requests = (matchers: string): string => `sum(rate(apiserver_request_total{${matchers}}[5m]))`;
const slowest = (metric: string, matchers = ''): string =>
  `histogram_quantile(0.99, sum by (instance, le) (rate(${metric}_seconds_bucket{${matchers}}[5m])))`;

const expressions = {
  // An eviction that a disruption budget refuses is a 429 too.
  refused: `${requests('code="429", subresource!="eviction"')} / ${requests('code!=""')} > 0.05`,
  slow: `${slowest('apiserver_request_duration', 'verb=~"GET|POST|PUT|PATCH|DELETE", scope="resource", subresource=~"|status"')} > 2`,
  disk: `${slowest('etcd_disk_wal_fsync_duration')} > 0.5`,
  elections: 'increase(etcd_server_leader_changes_seen_total[15m]) >= 4',
  space: 'etcd_mvcc_db_total_size_in_bytes / (etcd_server_quota_backend_bytes > 0) > 0.95',
};

const wording: Record<keyof typeof expressions, (value: number) => string> = {
  refused: (value) => `it refuses ${formatPercent(value)} of requests with 429`,
  slow: (value) => `its slowest 1% of requests take ${formatNumber(value)} s`,
  disk: (value) => `its slowest 1% of disk syncs take ${formatNumber(value)} s`,
  elections: (value) => `it changed its leader ${Math.round(value)} times in 15 minutes`,
  space: (value) => `its database is at ${formatPercent(value)} of its quota`,
};

/** A struggling etcd slows the API server, so it is the deeper cause. */
export function controlPlaneFault(world: World): Fault | undefined {
  const found = world.memo('metrics of the control plane', () => screen(world, expressions));
  function overloaded(
    object: Ref,
    name: string,
    checks: (keyof typeof expressions)[],
    rest: Pick<Fault, 'cause' | 'remedy' | 'leads'>,
  ): Fault | undefined {
    const seen = checks.flatMap((check) => {
      const series = maxBy(found[check] ?? [], latest);
      return series ? { words: wording[check](latest(series)), cited: citeSeries(expressions[check], [series]) } : [];
    });
    if (!seen[0]) return undefined;
    return {
      ...rest,
      object,
      severity: 'warning',
      confidence: 'high',
      title: `${name} is overloaded: ${seen[0].words}`,
      explanation: `Metrics show that ${seen.map(({ words }) => words).join(', and ')}. Controllers then time out and lose their leader leases.`,
      symptom: 'is overloaded',
      evidence: seen.map(({ cited }) => cited),
    };
  }
  const store = overloaded(etcd, 'etcd', ['space', 'disk', 'elections'], {
    cause: 'etcd-overloaded',
    remedy: {
      summary: found.space
        ? 'Compact and defragment etcd, and find what fills it.'
        : 'Give etcd a faster disk of its own, and check the network between its members.',
      commands: [],
    },
  });
  const server = overloaded(apiServer, 'The API server', ['refused', 'slow'], {
    cause: 'api-server-overloaded',
    remedy: {
      summary: 'Find the client that sends the most requests, and slow it down.',
      commands: [kubectl('', 'get', '--raw', '/debug/api_priority_and_fairness/dump_priority_levels')],
    },
    leads: compact([store && { link: 'stores its data in etcd', fault: store }]),
  });
  return server ?? store;
}

const feelsIt = /leader ?election lost|failed to renew lease|etcdserver:|server has received too many requests/i;

export function explainByControlPlane(fault: Fault, world: World): Fault {
  const cause = fault.site && feelsIt.test(toldOf(fault)) ? controlPlaneFault(world) : undefined;
  return cause ? { ...fault, leads: [...(fault.leads ?? []), { link: 'calls the API server', fault: cause }] } : fault;
}
