import { qualifiedName } from '../../../domain/objects.ts';
import { count } from '../../../domain/text.ts';
import type { Fault } from '../../fault.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { citeSeries, formatNumber, samplesOf } from '../../series.ts';
import type { World } from '../../world.ts';
import { history } from './ask.ts';
import { medianOf } from './growth.ts';
import { podsMatching } from './screens.ts';

const WINDOW_SECONDS = 2 * 3600;

/** What the common client libraries count requests in. */
const counters = [
  'http_requests_total',
  'http_server_requests_seconds_count',
  'http_server_request_duration_seconds_count',
  'http_request_duration_seconds_count',
  'grpc_server_handled_total',
];

/** For a workload that is struggling: the rise in requests behind that, if there was one. */
export function loadLeads(workload: Workload, world: World): { link: string; fault: Fault }[] {
  const expr = counters.map((name) => `sum(rate(${name}{${podsMatching(workload)}}[5m]))`).join(' or ');
  const [series] = history(world, expr, WINDOW_SECONDS);
  const samples = series ? samplesOf(series) : [];
  if (!series || samples.length < 20) return [];
  const [usual, now] = [medianOf(samples.slice(0, samples.length / 3)), medianOf(samples.slice(-3))];
  if (!(usual > 0 && now >= 2 * usual && now >= 5)) return [];
  const { ref, desired } = workload;
  const times = now / usual;
  const scalable = ref.kind === 'Deployment' || ref.kind === 'StatefulSet';
  const fault: Fault = {
    cause: 'load-beyond-capacity',
    object: ref,
    severity: 'warning',
    confidence: 'medium',
    title: `${qualifiedName(ref)} is overloaded: it gets ${times.toFixed(1)} times its usual requests`,
    explanation: `Requests rose from ${formatNumber(usual)} to ${formatNumber(now)} a second, on ${count(desired, 'pod')}.`,
    symptom: 'is overloaded',
    since: samples.findLast(({ value }) => value < 1.5 * usual)?.at,
    evidence: [citeSeries(expr, [series])],
    remedy: {
      summary: "Add replicas or raise the autoscaler's maximum, and find out who sends the requests.",
      commands: scalable ? [kubectlOn(ref, 'scale', `--replicas=${Math.max(1, desired) * 2}`)] : [],
    },
  };
  return [{ link: 'gets more requests than usual', fault }];
}
