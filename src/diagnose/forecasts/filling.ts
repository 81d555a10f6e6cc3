import { nameOf, namespaceOf } from '../../domain/objects.ts';
import { unknown } from '../../domain/reads.ts';
import { count, duration } from '../../domain/text.ts';
import type { Citation } from '../../evidence/book.ts';
import { inNamespace } from '../analyzers/metrics/screens.ts';
import { groupBy } from '../collections.ts';
import { type Fault, faultKey } from '../fault.ts';
import { citeSeries, formatNumber, formatPercent, latest, promSelector, type Sample, samplesOf } from '../series.ts';
import { DAY, HOUR } from '../time.ts';
import type { Gauge, Holder } from './gauges.ts';
import { metrics, type Sight, topicOf } from './sight.ts';
import { type Climb, HISTORY, outlookOf } from './trend.ts';

const MAX_CANDIDATES = 20;
const REPLICAS = 2;
const USED_UP = 0.97;
/** An open forecast stays open a little past the horizon, so that one at the edge does not come and go. */
const LINGER = 1.5;

/** What a history showed. Without a fault, it showed a rise that comes and goes. */
export interface Verdict {
  key: string;
  fault?: Fault;
  left?: number;
}

interface Candidate {
  holder: Holder;
  labels: Record<string, string>;
  /** The share that it would reach at its pace. */
  heading: number;
}

/** Each series that would pass its limit at the pace of a few stretches, or is near it. It reads five moments, no range. */
function screenOf({ share, horizon }: Gauge, matchers: string): string {
  const now = share(matchers, '');
  const paces = [72, 24, 12, 2].map((hours) => {
    const times = Math.min(12, Math.ceil((2 * horizon) / (hours * HOUR)));
    return `(${now}) * ${times + 1} - (${share(matchers, ` offset ${hours}h`)}) * ${times} > 1`;
  });
  return [...paces, `(${now}) > 0.85`].join(' or ');
}

function candidatesOf(sight: Sight, gauge: Gauge): Candidate[] {
  const { world, namespace, found, open } = sight;
  const matchers = namespace ? inNamespace(namespace) : `${gauge.ofNodes ? 'device' : 'namespace'}!=""`;
  const expr = screenOf(gauge, matchers);
  const screened = metrics(sight, { expr });
  const projected = found.filter((fault) => fault.projected);
  const suspected = new Set([...open, ...projected.map(topicOf)]);
  const told = new Set(found.map(topicOf));
  const leaking = projected.flatMap(({ site }) =>
    site?.container ? [{ namespace: namespaceOf(site.pod), pod: nameOf(site.pod), container: site.container }] : [],
  );
  const all = [
    ...leaking.map((labels) => ({ labels, heading: 1 })),
    ...screened.map((series) => ({ labels: series.labels, heading: latest(series) })),
  ].flatMap(({ labels, heading }) => {
    const holder = gauge.holderOf(labels, world);
    if (!holder || gauge.toldBy.some((cause) => told.has(topicOf({ ...holder, cause })))) return [];
    if (suspected.has(topicOf(holder))) return [{ holder, labels, heading: Number.MAX_VALUE }];
    return heading > 1 ? [{ holder, labels, heading }] : [];
  });
  const ranked = all.sort((a, b) => b.heading - a.heading);
  const chosen = [...groupBy(ranked, ({ holder }) => faultKey(holder)).values()].flatMap((same) =>
    same.slice(0, REPLICAS),
  );
  const passedOver = chosen.slice(MAX_CANDIDATES);
  if (passedOver[0]) {
    const reason = `No forecast was made for ${count(passedOver.length, 'more series', 'more series')} that may be growing (${passedOver[0].holder.cause}). Sweep one namespace at a time to see them.`;
    // Open forecasts go first, so as a rule this must not keep them from being resolved.
    const hidesOpen = passedOver.some(({ holder }) => open.has(topicOf(holder)));
    world.doubt(unknown('unavailable', reason), hidesOpen ? { type: 'promql', expr } : undefined);
  }
  return chosen.slice(0, MAX_CANDIDATES);
}

/** One query for the whole scope, and then one for the history of each candidate. */
export function filling(sight: Sight, gauge: Gauge): Verdict[] {
  if (gauge.ofNodes && sight.namespace) return [];
  return candidatesOf(sight, gauge).flatMap(({ holder, labels }) => {
    const expr = gauge.share(promSelector(labels).slice(1, -1), '');
    const [series] = metrics(sight, { expr, range: HISTORY });
    if (!series) return [];
    return sight.world.memo(`forecast ${expr}`, () =>
      judge(sight, holder, gauge.horizon, samplesOf(series), citeSeries(expr, [series], formatPercent)),
    );
  });
}

export function judge(sight: Sight, holder: Holder, horizon: number, samples: Sample[], cited: Citation): Verdict[] {
  const { name, fate, whole, effect, ...rest } = holder;
  const key = faultKey(holder);
  const outlook = outlookOf(samples, sight.world.now);
  const [wasOpen, used] = [sight.open.has(topicOf(holder)), samples.at(-1)?.value ?? 0];
  const climb = outlook.shape === 'climbing' && outlook.left <= horizon * (wasOpen ? LINGER : 1) ? outlook : undefined;
  // What has run out grows no more, and is not resolved by that.
  if (!climb && !(wasOpen && used >= USED_UP)) return outlook.shape === 'recurring' ? [{ key }] : [];
  const symptom = `${fate} ${climb && climb.left > 0 ? `in about ${duration(climb.left)}` : 'at any moment'}`;
  const fault: Fault = {
    ...rest,
    severity: 'warning',
    confidence: 'medium',
    title: `${name} ${symptom}: it uses ${formatPercent(used)} of its ${whole}`,
    explanation: `${climb ? growthOf(climb) : 'It grew until next to nothing was left.'} ${effect}`,
    symptom,
    evidence: [cited],
    since: climb && sight.world.now - climb.span,
  };
  return [{ key, fault, left: climb?.left ?? 0 }];
}

function growthOf({ perMs, span }: Climb): string {
  const pace =
    span < DAY
      ? `${formatNumber(perMs * HOUR * 100)}% of the whole an hour`
      : `${formatNumber(perMs * DAY * 100)}% of the whole a day`;
  return `Its use has grown steadily for ${duration(span)}, by about ${pace}.`;
}
