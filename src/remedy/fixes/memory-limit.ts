import { valueAt } from '../../domain/field-paths.ts';
import { describeRef, nameOf, type Objects, type Ref } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import { formatBytes, parseQuantity, raisedLimit } from '../../domain/quantity.ts';
import type { FixOrder } from './order.ts';
import { holds, locateObject, setFields } from './placing.ts';

/** What follows a workload's name in the names of its pods. */
const podSuffixes: Record<string, string> = {
  Deployment: '-[a-z0-9]{5,10}-[a-z0-9]{5}',
  StatefulSet: '-[0-9]+',
  CronJob: '-[0-9]+-[a-z0-9]{5}',
  Pod: '',
};

/** In bytes, over all the workload's pods in the last 7 days. Zero when it is not known. */
async function peakOf({ gate }: FixOrder, { namespace, kind, name }: Ref, container: string): Promise<number> {
  const pods = `${name.replaceAll('.', '\\.')}${podSuffixes[kind] ?? '-[a-z0-9]{5}'}`;
  const selector = `namespace=${JSON.stringify(namespace)},pod=~${JSON.stringify(pods)},container=${JSON.stringify(container)}`;
  const { value } = await gate.read({
    type: 'promql',
    expr: `max(max_over_time(container_memory_working_set_bytes{${selector}}[7d]))`,
  });
  const peak = Number(value?.[0]?.points.at(-1)?.[1]);
  return Number.isFinite(peak) ? peak : 0;
}

interface Ceiling {
  bytes: number;
  range: string;
}

/** The highest limit that the namespace's LimitRanges admit. `request` is one that stays as it is. */
function ceilingOf(ranges: Objects['LimitRange'][], request: number, others: number): Ceiling | undefined {
  const ceilings = ranges.flatMap((range) =>
    (range.spec?.limits ?? []).flatMap(({ type, max, maxLimitRequestRatio }) => {
      const most = max?.memory ? parseQuantity(max.memory) - (type === 'Pod' ? others : 0) : undefined;
      const byRatio = type === 'Container' ? parseQuantity(maxLimitRequestRatio?.memory) * request : 0;
      return [most, byRatio || undefined].flatMap((bytes) =>
        bytes === undefined ? [] : { bytes, range: nameOf(range) },
      );
    }),
  );
  return ceilings.sort((a, b) => a.bytes - b.bytes)[0];
}

function measured(peak: number, limit: string, basis: string): string {
  if (peak === 0) return `Prometheus gave no measure of its use. ${basis}`;
  const sampled = `Prometheus measured a peak of ${formatBytes(peak)} in the last 7 days`;
  return peak > parseQuantity(limit)
    ? `${sampled}, above today's limit of ${limit}.`
    : `${sampled}, and its samples miss a spike. ${basis}`;
}

/** Raises the limit of a container that was killed at it. */
export async function memoryLimit(order: FixOrder): Promise<Drafted | undefined> {
  const {
    cause,
    object,
    remedy: { edit },
  } = order.finding;
  if (cause === 'memory-leak' && !order.finding.change) {
    return {
      refused: 'The container leaks memory, so a higher limit would only delay the kill. Mend the leak, or roll back.',
    };
  }
  const [field] = edit?.fields ?? [];
  if (cause !== 'oom-killed' || !edit || !field) return undefined;
  const located = await locateObject(order);
  if ('refused' in located) return located;
  const { path } = field;
  const [, pod = '', container = ''] = /^(.*)\.\w+\[([^\]]+)\]\.resources/.exec(path) ?? [];
  const current = located.rendered ?? (await order.read.get(object)).value;
  const written = valueAt(current, path);
  const limit = String(holds(path, written, field.from) ? written : field.from);
  const requestPath = path.replace('.limits.', '.requests.');
  const request = valueAt(current, requestPath) as string | undefined;
  const equal = holds(requestPath, request, limit);

  const peak = await peakOf(order, object, container);
  const ranges = await order.read.list({ group: '', kind: 'LimitRange' }, object.namespace);
  const siblings = (valueAt(current, `${pod}.containers`) ?? []) as { name: string }[];
  const others = siblings.reduce(
    (sum, each) =>
      sum + (each.name === container ? 0 : parseQuantity(valueAt(each, 'resources.limits.memory') as string)),
    0,
  );
  const ceiling = ceilingOf(
    (ranges.value ?? []) as Objects['LimitRange'][],
    equal ? 0 : parseQuantity(request),
    others,
  );
  const wanted = raisedLimit(limit, peak);
  const cap = ceiling && ceiling.bytes < parseQuantity(wanted) ? ceiling : undefined;
  const unit = wanted.endsWith('i') ? 'Mi' : 'M';
  const to = cap ? `${Math.floor(cap.bytes / parseQuantity(`1${unit}`))}${unit}` : wanted;
  if (cap && parseQuantity(to) <= Math.max(peak, parseQuantity(limit))) {
    return {
      refused: `LimitRange ${cap.range} admits no more than ${to} for container ${container}, which needs about ${wanted}. Raise that bound first, or reduce what the application holds.`,
    };
  }
  const risks = [
    'A leak or a larger spike would reach the new limit too.',
    equal && 'The request rises with it, which keeps the QoS class.',
    (equal || request === undefined) && 'Each pod then reserves more of its node.',
    `Each pod counts ${formatBytes(parseQuantity(to) - parseQuantity(limit))} more against any quota.`,
    ranges.state === 'unknown' && 'The LimitRanges could not be read, and may refuse it.',
  ];
  const fields = [{ path, from: limit, to }, ...(equal ? [{ path: requestPath, from: request ?? null, to }] : [])];
  return setFields(
    order,
    { object, located, fields },
    {
      kind: 'memory-limit',
      title: `Raise the memory limit of ${describeRef(object)} to ${to}`,
      why: `${measured(peak, limit, edit.basis)} ${to} is ${cap ? `the most that LimitRange ${cap.range} admits` : 'half as much again, rounded up'}.`,
      expect: `The pods are replaced, and container ${container} is no longer killed while it stays under ${to}.`,
      risk: risks.filter(Boolean).join(' '),
    },
  );
}
