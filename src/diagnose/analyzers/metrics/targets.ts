import type { Alert } from '../../../domain/alerts.ts';
import { nameOf, type Pod, qualifiedName, type Ref } from '../../../domain/objects.ts';
import type { ScrapeTarget } from '../../../domain/signals.ts';
import { clip, compareText, listOf, sentence } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { touching } from '../../changes/touches.ts';
import { citeLog } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import { currentLog } from '../../container-logs.ts';
import type { Fault } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import { isReady, type Workload, workloadOf } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { promSelector } from '../../series.ts';
import { ageOf, MINUTE } from '../../time.ts';
import type { World } from '../../world.ts';
import { listeningIn } from '../containers/listening.ts';
import { ask } from './ask.ts';
import { namespaceScreen, ofPods } from './screens.ts';

const MAX_TARGETS = 5;
const targetLabels = ['job', 'instance', 'namespace', 'pod', 'service'];

interface Mistake {
  problem: string;
  fix: string;
  detail?: string;
  evidence?: Citation[];
}

/** Errors that only a living server gives: it is the scrape that is wrong. */
const answered: [RegExp, problem: (url: URL) => string, fix: string][] = [
  [
    /HTTP status 40[45]/,
    ({ pathname }) => `it serves nothing at ${pathname}`,
    'Scrape the path that serves the metrics.',
  ],
  [/HTTP status 40[13]/, () => 'it rejects the credentials', 'Give the scrape credentials that the target accepts.'],
  [/HTTP response to HTTPS|not look like a TLS/, () => 'it speaks HTTP, not HTTPS', 'Scrape it with scheme http.'],
  [
    /HTTP status 400|malformed HTTP/,
    ({ protocol }) => `it does not speak ${protocol.slice(0, -1)} there`,
    "Check the scrape's scheme and port.",
  ],
  [/x509:/, () => 'its certificate is not accepted', "Correct the certificate, or the scrape's CA and server name."],
  [/limit exceeded/, () => 'it sends more than the scrape allows', 'Drop series at the target, or raise the limit.'],
  [
    /Content-Type|start token|pars(e|ing)|expected /i,
    ({ pathname }) => `what it serves at ${pathname} is not valid metrics`,
    "Correct the scrape's path, or the target's output.",
  ],
];

function downTargets(world: World, missed: boolean): ScrapeTarget[] {
  const down = ask(world, { type: 'scrape-targets' }, missed)?.filter(({ health }) => health === 'down') ?? [];
  return down.sort((a, b) => compareText(a.url, b.url));
}

function wrongPort({ port }: URL, pod: Pod, world: World): Mistake | undefined {
  const containers = containersOf(pod).filter(({ role }) => role !== 'init');
  const heard = containers.flatMap((container) => {
    const { query, digest } = world.optional(() => currentLog(world, container));
    return listeningIn(digest).map((listening) => ({ ...listening, query }));
  });
  const there = heard.find((listening) => String(listening.port) === port);
  if (there?.loopback) {
    const evidence = citeLog(there.query, [there.entry]);
    return { problem: `port ${port} is bound to 127.0.0.1 only`, fix: 'Serve the metrics on 0.0.0.0.', evidence };
  }
  const declared = containers.flatMap(({ spec }) => spec.ports ?? []).map(({ containerPort }) => containerPort);
  const announced = compact(heard.map((listening) => listening.port));
  const ports = [...new Set(announced.length ? announced : compact(declared))].map(String);
  if (there || ports.length === 0 || ports.includes(port)) return undefined;
  return {
    problem: `nothing listens on port ${port}`,
    detail: `The pod is ready, and ${announced.length ? 'listens on' : 'declares'} ${listOf(ports)}.`,
    fix: `Scrape the port that serves the metrics (${listOf(ports)}), not ${port}.`,
    evidence: heard.flatMap(({ query, entry }) => citeLog(query, [entry])),
  };
}

function mistakeIn({ url, lastError = '' }: ScrapeTarget, pod: Pod | undefined, world: World): Mistake | undefined {
  if (!URL.canParse(url)) return undefined;
  const [, problem, fix = ''] = answered.find(([pattern]) => pattern.test(lastError)) ?? [];
  if (problem) return { problem: problem(new URL(url)), fix };
  return pod && isReady(pod) && /connection refused/.test(lastError) ? wrongPort(new URL(url), pod, world) : undefined;
}

function monitorOf({ pool = '' }: ScrapeTarget): Ref | undefined {
  const [, type, namespace = '', name = ''] = /^(service|pod)Monitor\/([^/]+)\/([^/]+)/.exec(pool) ?? [];
  return type
    ? { group: 'monitoring.coreos.com', kind: type === 'pod' ? 'PodMonitor' : 'ServiceMonitor', namespace, name }
    : undefined;
}

function targetFault(target: ScrapeTarget, pod: Pod | undefined, world: World): Fault {
  const { labels, url, lastError = 'no error was recorded' } = target;
  const owner = pod && workloadOf(world, pod).ref;
  const subject = owner ?? { group: '', kind: 'ScrapeTarget', namespace: '', name: labels.instance ?? url };
  const cited: Citation = {
    source: 'prometheus',
    query: `up${promSelector({ job: labels.job, instance: labels.instance })}`,
    excerpt: `${url} is down: ${lastError}`,
  };
  const common = { severity: 'warning', symptom: 'cannot be scraped' } as const;
  const failure = sentence(`The scrape of ${url} (job ${labels.job}) fails: ${clip(lastError, 300)}`);
  const mistake = mistakeIn(target, pod, world);
  if (mistake) {
    const object = monitorOf(target) ?? subject;
    const annotated = object === owner && pod?.metadata?.annotations?.['prometheus.io/scrape'];
    return {
      ...common,
      cause: 'scrape-misconfigured',
      object,
      confidence: 'high',
      title: `${qualifiedName(subject)} is up, but cannot be scraped: ${mistake.problem}`,
      explanation: compact([failure, mistake.detail]).join(' '),
      evidence: [cited, ...(mistake.evidence ?? [])],
      remedy: {
        summary: `${mistake.fix}${annotated ? " See the pod template's prometheus.io annotations." : ''}`,
        commands: object.namespace ? [kubectlOn(object, 'edit')] : [],
      },
      touches: touching([/prometheus\.io\/(port|path|scheme)/, 2], [/\.ports\b|\.env\[[^\]]*(METRICS|PORT)/, 1]),
    };
  }
  return {
    ...common,
    cause: 'target-down',
    object: subject,
    confidence: 'medium',
    title: `${qualifiedName(subject)} does not answer Prometheus: ${clip(lastError.split(': ').at(-1) ?? '', 80)}`,
    explanation: failure,
    evidence: [cited],
    remedy: {
      summary: 'Check that it runs and serves its metrics, and that the network lets Prometheus reach it.',
      commands: [],
    },
    leads: owner && [{ link: 'is not serving', to: owner }],
  };
}

/** Pods that have been ready for a while and still cannot be scraped. Why any other cannot is no news. */
export function unscrapedPods(workload: Workload, world: World): Fault[] {
  const names = ofPods(namespaceScreen(world, workload.ref.namespace).up, workload).map(({ labels }) => labels.pod);
  if (names.length === 0 || workload.batch) return [];
  const pod = workload.pods.find((each) => {
    const since = each.status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime;
    return names.includes(nameOf(each)) && isReady(each) && ageOf(since, world.now) >= MINUTE;
  });
  if (!pod) return [];
  return downTargets(world, false)
    .filter(({ labels }) => labels.namespace === workload.ref.namespace && labels.pod === nameOf(pod))
    .map((target) => targetFault(target, pod, world));
}

export function targetAlert({ labels }: Alert, world: World): Fault[] {
  const given = targetLabels.filter((label) => labels[label]);
  const aboutScrapes = /(Down|Unreachable|Offline)$|scrape|target|exporter/i.test(labels.alertname ?? '');
  if (!aboutScrapes || !(labels.job ?? labels.instance)) return [];
  const faults = downTargets(world, true)
    .filter((target) => given.every((label) => target.labels[label] === labels[label]))
    .slice(0, MAX_TARGETS)
    .map((target) => {
      const { namespace, pod } = target.labels;
      return targetFault(target, namespace && pod ? world.get('Pod', namespace, pod).value : undefined, world);
    });
  return uniqueBy(faults, ({ cause, object }) => `${cause} ${qualifiedName(object)}`);
}
