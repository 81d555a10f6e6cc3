import type { Alert } from '../../../domain/alerts.ts';
import { nameOf, type Pod } from '../../../domain/objects.ts';
import { parseQuantity } from '../../../domain/quantity.ts';
import { touchingContainer } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { maxBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { citeSeries, formatPercent, latest } from '../../series.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { instant, toldOf } from './ask.ts';
import { loadLeads } from './load.ts';
import { podsMatching } from './screens.ts';
import { workloadOfAlert } from './subject.ts';

const HARMFUL_SHARE = 0.5;
/** Where the usual alert on throttling begins. */
const ALERTING_SHARE = 0.25;
const slowness = /latency|slow|duration|response.?time|p9\d/i;

function hasCpuLimit(pod: Pod): boolean {
  return containersOf(pod).some(({ spec }) => spec.resources?.limits?.cpu);
}

function throttling(workload: Workload, world: World, least: number, only?: string): Fault | undefined {
  if (!workload.pods.some(hasCpuLimit)) return undefined;
  const periods = (metric: string): string =>
    `sum by (pod, container) (increase(container_cpu_cfs_${metric}_total{${podsMatching(workload)}, container!=""}[5m]))`;
  // A container that hardly runs has few periods, and any share of them means nothing.
  const expr = `${periods('throttled_periods')} / (${periods('periods')} > 100)`;
  const throttled = instant(world, expr, true).filter((series) => latest(series) >= least);
  const candidates = throttled.flatMap((series) =>
    workload.pods
      .filter((pod) => nameOf(pod) === series.labels.pod)
      .flatMap(containersOf)
      .filter(
        ({ name, spec }) => name === series.labels.container && name === (only ?? name) && spec.resources?.limits?.cpu,
      )
      .map((container) => ({ container, share: latest(series) })),
  );
  const worst = maxBy(candidates, ({ share }) => share);
  if (!worst) return undefined;
  const { pod, name, spec } = worst.container;
  const [limit, share] = [spec.resources?.limits?.cpu, formatPercent(worst.share)];
  const weigh = touchingContainer(name, [/limits\.cpu$/, 2], [/\.(image|command|args)\b/, 1]);
  return inPod(pod, workload, {
    cause: 'cpu-throttled',
    container: name,
    severity: 'warning',
    symptom: 'is slow',
    problem: `container ${name} is throttled at its CPU limit of ${limit}`,
    explanation: `In the last 5 minutes, container ${name} used up its CPU limit of ${limit} and was paused in ${share} of the periods in which it ran.`,
    evidence: [
      citeSeries(expr, throttled, formatPercent),
      citeObject(pod, { container: name, resources: spec.resources }),
    ],
    remedy: {
      summary: `Raise or remove the CPU limit of ${limit}.`,
      commands: [kubectlOn(workload.ref, 'get', '-o', 'yaml')],
    },
    leads: loadLeads(workload, world),
    touches: (field) =>
      field.path.endsWith('limits.cpu') && field.from && parseQuantity(field.to ?? '1M') > parseQuantity(field.from)
        ? 0
        : weigh(field),
  });
}

/** Throttling is common and mostly harmless, so it is looked for only behind slowness. */
export function explainSlowness(fault: Fault, world: World): Fault {
  const { site, cause } = fault;
  const slower =
    cause === 'degrading-trend' && /latency|duration|time|p9\d|\d(ms|s)$/i.test(fault.title.replace(/^.*?: /, ''));
  const slow = slower || slowness.test(cause) || (cause.includes('probe') && /times out/.test(toldOf(fault)));
  if (!site || !slow || fault.severity === 'info') return fault;
  const throttled = throttling(site.workload, world, HARMFUL_SHARE, site.container);
  const leads = throttled
    ? [{ link: `${fault.symptom}, for lack of CPU`, fault: throttled }]
    : loadLeads(site.workload, world);
  return leads.length ? { ...fault, leads: [...(fault.leads ?? []), ...leads] } : fault;
}

export function slownessAlert(alert: Alert, world: World): Fault[] {
  const name = alert.labels.alertname ?? '';
  const named = /throttl/i.test(name);
  const workload = named || slowness.test(name) ? workloadOfAlert(alert, world) : undefined;
  if (!workload) return [];
  const throttled = named
    ? throttling(workload, world, ALERTING_SHARE, alert.labels.container)
    : throttling(workload, world, HARMFUL_SHARE);
  return throttled ? [throttled] : loadLeads(workload, world).map(({ fault }) => fault);
}
