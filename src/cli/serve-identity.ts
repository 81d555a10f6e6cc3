import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../domain/abort.ts';
import { LookoutError } from '../domain/errors.ts';
import type { ClusterSource, OutsideCall, ReadContext, SelfReviews } from '../domain/ports.ts';
import { type Read, unknown } from '../domain/reads.ts';
import { breachText, surveyIdentity } from '../sources/kubernetes/identity.ts';

const REQUESTS = 250;
const START_WAIT_MS = 1000;
const FIRST_PAUSE_MS = 500;
/** Reports wait for a required proof, so that is retried sooner than one that could only warn. */
const LONGEST_PAUSE_MS = { required: 5000, advisory: 300_000 };

interface Options {
  required: boolean;
  onCall(call: OutsideCall, cluster: string): void;
}

type Tell = (level: 'info' | 'warn', cluster: string, message: string) => void;

interface IdentityGuard {
  /** When the proof is required, each answers nothing until it has passed. */
  clusters: ClusterSource[];
  /** Resolves only if the required proof fails for every cluster. Until then, one that fails is only left unread. */
  refusal: Promise<LookoutError>;
  /** Throws a refusal that comes quickly. An API server that is slow or down must not keep alerts out. */
  beforeStart(): Promise<void>;
  /** Gives what has been found, and what will be. */
  tellTo(tell: Tell): void;
  close(): void;
}

interface Proof {
  /** Why the cluster may not be read. Undefined once it may. */
  obstacle: string | undefined;
  /** The first attempt, which reads wait for. */
  first: Promise<unknown>;
  passed: Promise<unknown>;
}

/** Any number of reads may wait on one signal. */
async function waitFor(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  setMaxListeners(0, signal);
  await unlessAborted(signal, () => work);
}

function heldBack(cluster: ClusterSource, proof: Proof): ClusterSource {
  async function proven<T>({ signal }: ReadContext, read: () => Promise<Read<T>>): Promise<Read<T>> {
    if (proof.obstacle) await waitFor(proof.first, signal);
    if (!proof.obstacle) return read();
    return unknown('failed', `The cluster is not read until its identity is proven read-only. ${proof.obstacle}`);
  }
  return {
    ...cluster,
    get: (query, context) => proven(context, () => cluster.get(query, context)),
    list: (query, keep, context) => proven(context, () => cluster.list(query, keep, context)),
    logs: (query, onLine, context) => proven(context, () => cluster.logs(query, onLine, context)),
    kinds: (context) => proven(context, () => cluster.kinds(context)),
    version: (context) => proven(context, async () => (await cluster.version?.(context)) ?? { state: 'absent' }),
    async watch(kind, observer, signal, onCall) {
      await waitFor(proof.passed, signal);
      if (!proof.obstacle) await cluster.watch?.(kind, observer, signal, onCall);
    },
  };
}

/** Asks each live cluster whether the identity is read-only, again and again until it answers. */
export function guardIdentities(sources: readonly ClusterSource[], { required, onCall }: Options): IdentityGuard {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  let refused = 0;
  const untold: Parameters<Tell>[] = [];
  let tell: Tell = (...line) => void untold.push(line);
  let refuse: (error: LookoutError) => void;
  const refusal = new Promise<LookoutError>((resolve) => {
    refuse = resolve;
  });

  /** Yields whether the cluster answered. */
  async function attempt(cluster: ClusterSource, reviews: SelfReviews, proof: Proof): Promise<boolean> {
    const { name } = cluster;
    const context = { signal, onCall: (call: OutsideCall) => onCall(call, name) };
    const read = await surveyIdentity(cluster, reviews, { requests: REQUESTS }, context);
    if (signal.aborted) return true;
    if (read.state !== 'present') {
      const reason = read.state === 'unknown' ? read.reason : 'The cluster serves no access reviews.';
      const meanwhile = 'Alerts are accepted, but the cluster is not read until it does.';
      if (required && reason !== proof.obstacle) tell('warn', name, `${reason} ${meanwhile}`);
      proof.obstacle = reason;
      return false;
    }
    const breach = breachText(read.value);
    proof.obstacle = breach;
    const hint = 'Remove the binding that grants this; "lookout doctor" has the details.';
    if (!breach) tell('info', name, ['The identity is read-only.', ...read.value.limits].join(' '));
    else if (!required)
      tell('warn', name, `${breach} Lookout only reads, but a leak of these credentials could do more.`);
    else if (++refused < sources.length)
      tell(
        'warn',
        name,
        `server.requireReadOnlyIdentity refuses this cluster, so it is not read. ${breach} ${hint} Then restart Lookout.`,
      );
    else
      refuse(
        new LookoutError('input', {
          message: `server.requireReadOnlyIdentity refuses cluster ${name}. ${breach}`,
          hint,
        }),
      );
    return true;
  }

  function prove(cluster: ClusterSource, reviews: SelfReviews): Proof {
    const never = new Promise(() => {});
    const proof: Proof = { obstacle: 'The cluster has not answered yet.', first: never, passed: never };
    async function persist(answered: boolean): Promise<unknown> {
      const longest = LONGEST_PAUSE_MS[required ? 'required' : 'advisory'];
      for (let pause = FIRST_PAUSE_MS, done = answered; !done; pause = Math.min(pause * 2, longest)) {
        await sleep(pause, undefined, { signal }).catch(() => {});
        done = signal.aborted || (await attempt(cluster, reviews, proof));
      }
      return proof.obstacle ? never : undefined;
    }
    const first = attempt(cluster, reviews, proof);
    return Object.assign(proof, { first, passed: first.then(persist) });
  }

  const proofs = sources.map((cluster) => cluster.reviews && prove(cluster, cluster.reviews));
  return {
    clusters: sources.map((cluster, at) => (required && proofs[at] ? heldBack(cluster, proofs[at]) : cluster)),
    refusal,
    async beforeStart() {
      if (!required || sources.length > 1) return;
      const asked = Promise.all(proofs.map((proof) => proof?.first));
      const outcome = await Promise.race([refusal, asked, sleep(START_WAIT_MS)]);
      if (outcome instanceof LookoutError) throw outcome;
    },
    tellTo(listener) {
      tell = listener;
      for (const line of untold.splice(0)) tell(...line);
    },
    close: () => closing.abort(),
  };
}
