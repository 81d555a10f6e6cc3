import { nameOf, namespaceOf, type Pod, type Ref } from '../../../domain/objects.ts';
import type { Series } from '../../../domain/signals.ts';
import { compact, maxBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { kubectl } from '../../kubectl.ts';
import { citeSeries, formatPercent, latest, promSelector } from '../../series.ts';
import type { World } from '../../world.ts';
import { instant } from './ask.ts';

const hardwareXids = new Map([
  [48, 'a double-bit ECC error'],
  [64, 'a failed row remapping'],
  [74, 'an NVLink error'],
  [79, 'it has fallen off the bus'],
  [92, 'a high rate of single-bit ECC errors'],
  [95, 'an uncontained ECC error'],
  [119, 'its GSP firmware timed out'],
  [120, 'a GSP firmware error'],
]);
const applicationXids = new Map([
  [13, 'an engine exception'],
  [31, 'a memory page fault'],
  [43, 'stopped processing'],
]);

/** The XID gauge holds the last code for good, so a code that it held a day ago too says nothing about now. */
export const gpuExpressions = {
  xid: 'DCGM_FI_DEV_XID_ERRORS > 0',
  oldXid: 'DCGM_FI_DEV_XID_ERRORS > 0 and DCGM_FI_DEV_XID_ERRORS == DCGM_FI_DEV_XID_ERRORS offset 1d',
  remap: 'DCGM_FI_DEV_ROW_REMAP_FAILURE > 0',
  heat: 'min_over_time(DCGM_FI_DEV_GPU_TEMP[5m]) >= 90',
};

type Check = keyof typeof gpuExpressions;

export function usesGpu({ spec }: Pod): boolean {
  return containerSpecs(spec).some(({ resources }) =>
    Object.keys(resources?.limits ?? {}).some((name) => name.startsWith('nvidia.com/')),
  );
}

/** `on` yields the node's series for a check. */
export function gpuFaults(node: Ref, on: (check: Check) => Series[]): Fault[] {
  function fault(check: Check, series: Series, problem: string, more: Partial<Fault> = {}): Fault {
    const { gpu = '?', UUID, modelName } = series.labels;
    const user = series.labels.exported_pod;
    return {
      cause: 'gpu-fault',
      object: node,
      part: `gpu ${gpu}`,
      severity: 'critical',
      confidence: 'high',
      title: `Node ${node.name}: GPU ${gpu} ${problem}`,
      explanation: `DCGM shows that GPU ${compact([gpu, modelName, UUID]).join(', ')} ${problem}.${user ? ` Pod ${user} uses it.` : ''}`,
      symptom: 'has a failing GPU',
      evidence: [citeSeries(gpuExpressions[check], [series])],
      remedy: {
        summary: 'Drain the node and reset the GPU. If the fault returns, replace it.',
        commands: [kubectl('', 'cordon', node.name)],
      },
      ...more,
    };
  }
  const xids = on('xid').flatMap((series) => {
    const code = latest(series);
    const meaning = hardwareXids.get(code);
    // A GPU that is off the bus does not come back by itself.
    const old = code !== 79 && on('oldXid').some(({ labels }) => labels.gpu === series.labels.gpu);
    if (!meaning) return [];
    return fault(
      'xid',
      series,
      `reported XID ${code}${old ? ' over a day ago' : ''}: ${meaning}`,
      old ? { severity: 'info' } : {},
    );
  });
  const cooling = { summary: "Check the node's fans and airflow, or lower the GPU's power limit.", commands: [] };
  return [
    ...on('remap').map((series) => fault('remap', series, 'could not remap a failed row of its memory')),
    ...xids,
    ...on('heat').map((series) =>
      fault('heat', series, `has been at ${latest(series)} °C or more for 5 minutes`, {
        cause: 'gpu-overheating',
        severity: 'warning',
        symptom: 'has an overheating GPU',
        remedy: cooling,
      }),
    ),
  ];
}

/** Adds what DCGM saw of the pod's own GPUs, when the hardware is not to blame. */
export function withGpuReadings(fault: Fault, pod: Pod, world: World): Fault {
  const [namespace, name] = [namespaceOf(pod), nameOf(pod)];
  const selectors = [
    { namespace, pod: name },
    { exported_namespace: namespace, exported_pod: name },
  ].map(promSelector);
  const either = (write: (selector: string) => string): string => selectors.map(write).join(' or ');
  const memory = either(
    (of) =>
      `max_over_time((DCGM_FI_DEV_FB_USED${of} / (DCGM_FI_DEV_FB_USED${of} + DCGM_FI_DEV_FB_FREE${of}))[15m:15s])`,
  );
  const xid = either((of) => `DCGM_FI_DEV_XID_ERRORS${of}`);
  const fullest = maxBy(instant(world, memory, true), latest);
  const faulted = instant(world, xid).find((series) => applicationXids.has(latest(series)));
  const full = fullest && latest(fullest) >= 0.9 ? fullest : undefined;
  const notes = compact([
    full && `Its GPU's memory reached ${formatPercent(latest(full))}.`,
    faulted &&
      `The GPU's last error is XID ${latest(faulted)} (${applicationXids.get(latest(faulted))}), which an application usually causes.`,
  ]);
  const evidence = compact([full && citeSeries(memory, [full], formatPercent), faulted && citeSeries(xid, [faulted])]);
  return { ...fault, explanation: [fault.explanation, ...notes].join(' '), evidence: [...fault.evidence, ...evidence] };
}
