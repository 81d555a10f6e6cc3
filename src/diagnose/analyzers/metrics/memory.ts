import type { LogNumber, LogTemplate } from '../../../domain/logs.ts';
import { nameOf, namespaceOf } from '../../../domain/objects.ts';
import { formatBytes, parseQuantity } from '../../../domain/quantity.ts';
import type { Series } from '../../../domain/signals.ts';
import { clip, duration } from '../../../domain/text.ts';
import { touchingContainer } from '../../changes/touches.ts';
import { citeLog } from '../../cite.ts';
import { maxBy } from '../../collections.ts';
import { finalLog } from '../../container-logs.ts';
import type { Fault, Touches } from '../../fault.ts';
import { containersOf, type PodContainer, runTime } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { citeSeries, formatPercent, latest, promSelector, type Sample, samplesOf } from '../../series.ts';
import { ageOf, HOUR, MINUTE, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { history } from './ask.ts';
import { medianOf, ongoingClimb, steadyClimb, withoutRepeats } from './growth.ts';
import { namespaceScreen, ofPods } from './screens.ts';

const WARN_AHEAD = 6 * HOUR;
export const leakFix =
  'Find what the application keeps and never frees, or roll back. A higher limit only delays the kill.';

function limitOf({ spec }: PodContainer): number {
  return parseQuantity(spec.resources?.limits?.memory);
}

/** A series for each run. RSS leaves out the page cache, which grows in any container and is given back. */
function usage(world: World, { pod, name }: PodContainer, ms: number): { expr: string; runs: Series[] } {
  const selector = promSelector({ namespace: namespaceOf(pod), pod: nameOf(pod), container: name });
  const expr = `container_memory_rss${selector}`;
  const seconds = Math.ceil(Math.min(Math.max(ms, 10 * MINUTE), 7 * 24 * HOUR) / MINUTE) * 60;
  const runs = history(world, expr, seconds, true).toSorted(
    (a, b) => (a.points[0]?.[0] ?? 0) - (b.points[0]?.[0] ?? 0),
  );
  const labels = { pod: nameOf(pod), container: name };
  return { expr, runs: runs.map((run) => ({ ...run, labels })) };
}

/** Where the runtime's labels are dropped, all runs share one series, and a restart is a fall. */
function livesOf(runs: Series[]): Sample[][] {
  const lives = runs.map(samplesOf);
  const [only] = lives;
  if (!only || lives.length > 1) return lives;
  const starts = only.flatMap(({ value }, index) =>
    index === 0 || value < (only[index - 1]?.value ?? 0) / 2 ? index : [],
  );
  return starts.map((start, index) => only.slice(start, starts[index + 1]));
}

function rate(perSecond: number): string {
  return perSecond * 60 >= 2 ** 20
    ? `${formatBytes(perSecond * 60)} a minute`
    : `${formatBytes(perSecond * 3600)} an hour`;
}

function asLeak(fault: Fault, proof: string, more: Pick<Fault, 'evidence' | 'confidence'>): Fault {
  return {
    ...fault,
    cause: 'memory-leak',
    confidence: more.confidence,
    title: fault.title.replace('runs out of memory', 'leaks memory until it is OOMKilled'),
    explanation: `${fault.explanation} ${proof}`,
    evidence: [...more.evidence, ...fault.evidence],
    remedy: { summary: leakFix, commands: fault.remedy.commands },
  };
}

/** Tells a leak from a limit that is too low, and from a spike. */
export function explainOomKill(fault: Fault, world: World): Fault {
  if (fault.cause !== 'oom-killed' || !fault.site || fault.site.workload.batch) return fault;
  const container = containersOf(fault.site.pod).find(({ name }) => name === fault.site?.container);
  const lived = runTime(container?.exit) ?? 0;
  // What dies as it starts needs more than it is given, and so does a task that grows with its input.
  if (!container || container.role === 'init' || lived < 8 * SECOND) return fault;
  return byMetrics(fault, container, world) ?? byLog(fault, container, world) ?? fault;
}

function byMetrics(fault: Fault, container: PodContainer, world: World): Fault | undefined {
  const { exit } = container;
  const [lived, ended] = [runTime(exit) ?? 0, timeOf(exit?.finishedAt) ?? world.now];
  if (lived < 30 * SECOND) return undefined;
  const { expr, runs } = usage(world, container, 4 * lived + world.now - ended);
  const lives = livesOf(runs)
    .map((life) => life.filter(({ at }) => at <= ended))
    .filter((life) => life.length > 0);
  const last = lives.at(-1) ?? [];
  const [first, peak] = [last[0]?.value ?? 0, maxBy(last, ({ value }) => value)?.value ?? 0];
  const limit = limitOf(container) || peak;
  const evidence = [citeSeries(expr, runs.slice(-4), formatBytes)];
  const climb = steadyClimb(last);
  if (climb && peak >= limit / 2 && peak - first >= limit / 4) {
    const climbs = lives.filter(steadyClimb).length;
    const each = climbs > 1 ? `, and it climbed like that in ${climbs} runs` : '';
    const proof = `Its memory climbed steadily from ${formatBytes(first)} to ${formatBytes(peak)}, about ${rate(climb)}${each}: a leak.`;
    return asLeak(fault, proof, { evidence, confidence: climbs > 1 ? 'high' : 'medium' });
  }
  const level = medianOf(last);
  const watched = (last.at(-1)?.at ?? 0) - (last[0]?.at ?? 0);
  const quarter = Math.ceil(last.length / 4);
  const drift = medianOf(last.slice(-quarter)) - medianOf(last.slice(quarter, 2 * quarter));
  if (watched < MINUTE || !(Math.abs(drift) < limit / 10)) return undefined;
  const verdict = level >= 0.8 * limit ? 'the limit leaves it no room' : 'a sudden spike took it to the limit';
  return {
    ...fault,
    explanation: `${fault.explanation} Until then its memory was level at about ${formatBytes(level)}, so ${verdict}.`,
    evidence: [...fault.evidence, ...evidence],
    ruledOut: [...(fault.ruledOut ?? []), `Container ${container.name} does not leak: its memory did not climb.`],
  };
}

const aboutMemory = /heap|\bmem|rss|resident|alloc|retain|cache|buffer|session|entries|held|holding|in.?use/i;
const startingUp = /\b((pre)?load(ing|ed)?|warm\w*|initiali[sz]\w*|restor\w*|replay\w*|import\w*|reading)\b/i;
const notAnAmount =
  /^(ms|s|sec\w*|id|uptime|time|ts|seq|tick|iter\w*|batch|requests?|hits?|miss\w*|total|cycle|step)$/i;

function climbingIn(template: LogTemplate, lived: number): LogNumber | undefined {
  const span = (timeOf(template.last.at) ?? lived) - (timeOf(template.first.at) ?? 0);
  if (template.count < 5 || span < lived / 2 || startingUp.test(template.pattern)) return undefined;
  return template.numbers?.find(({ label = '', unit = '', early, late, max }) => {
    const named = aboutMemory.test(`${label} ${unit}`.replaceAll('_', ' '));
    const sized = /^[kmg]i?b?$|^bytes$/i.test(unit) && aboutMemory.test(template.pattern);
    const amount =
      (named || sized) && !notAnAmount.test(unit) && !label.split('_').some((word) => notAnAmount.test(word));
    return amount && late >= 1.5 * early && late >= 0.75 * max;
  });
}

function byLog(fault: Fault, container: PodContainer, world: World): Fault | undefined {
  const { query, digest } = finalLog(world, container);
  for (const template of digest?.templates ?? []) {
    if (!climbingIn(template, runTime(container.exit) ?? 0)) continue;
    const { first, last } = template;
    const proof = `Its own log shows memory growing through the run, from "${clip(first.text, 100)}" to "${clip(last.text, 100)}": probably a leak.`;
    return asLeak(fault, proof, { evidence: citeLog(query, [first, last]), confidence: 'medium' });
  }
  return undefined;
}

export function touchingMemory(container: string): Touches {
  return touchingContainer(container, [/\.(image|command|args)\b|\.env\[[^\]]*(MEM|HEAP|CACHE)/i, 1]);
}

/** A container that has not been killed yet, and will be. */
export function memoryClimbing(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  const fullest = maxBy(ofPods(namespaceScreen(world, workload.ref.namespace).memory, workload), latest);
  if (!fullest || workload.batch || found.some(({ cause }) => cause === 'oom-killed')) return [];
  const container = workload.pods
    .filter((pod) => nameOf(pod) === fullest.labels.pod)
    .flatMap(containersOf)
    .find(({ name }) => name === fullest.labels.container);
  const uptime = ageOf(container?.status.state?.running?.startedAt, world.now);
  if (!container || uptime < MINUTE) return [];
  const { expr, runs } = usage(world, container, Math.min(uptime, 24 * HOUR));
  const life = livesOf(runs).at(-1) ?? [];
  const [climb, limit, first, last] = [ongoingClimb(life), limitOf(container), life[0], withoutRepeats(life).at(-1)];
  if (!climb || !first || !last || !limit || last.value - first.value < limit / 10) return [];
  const left = (Math.max(0, limit - last.value) / climb) * SECOND;
  // A forecast reaches no further than twice what it is based on.
  if (left > Math.min(WARN_AHEAD, 2 * (last.at - first.at))) return [];
  const written = container.spec.resources?.limits?.memory;
  return [
    inPod(container.pod, workload, {
      cause: 'memory-leak',
      container: container.name,
      severity: 'warning',
      confidence: 'medium',
      symptom: 'is running out of memory',
      problem: `container ${container.name} will reach its ${written} limit in about ${duration(left)}`,
      explanation: `Its memory climbed steadily from ${formatBytes(first.value)} to ${formatBytes(last.value)} (${formatPercent(last.value / limit)} of the limit) in ${duration(last.at - first.at)}, about ${rate(climb)}, and has not levelled off: probably a leak. At the limit it is OOMKilled.`,
      evidence: [citeSeries(expr, runs.slice(-1), formatBytes)],
      remedy: { summary: leakFix, commands: [] },
      touches: touchingMemory(container.name),
      projected: true,
    }),
  ];
}

/** A log that degrades while the memory climbs tells of the same leak. */
export function explainTrend(fault: Fault, world: World): Fault {
  const [leak] = fault.cause === 'degrading-trend' && fault.site ? memoryClimbing(fault.site.workload, world, []) : [];
  if (!leak || leak.part !== fault.site?.container) return fault;
  return { ...fault, leads: [...(fault.leads ?? []), { link: 'degrades as its memory grows', fault: leak }] };
}
