import { branchPrefix } from '../../../domain/gitops.ts';
import { LeaseLost } from '../../../domain/work.ts';
import { openStore } from '../../../store/store.ts';
import { conclude } from '../../conclude.ts';
import { defaultPolicy } from '../../policy.ts';
import { advance } from '../advance.ts';
import { createProposalDesk } from '../desk.ts';
import { draftNote } from '../draft.ts';
import { observingProposals } from '../observed.ts';

const object = { cluster: 'prod', kind: 'Deployment', namespace: 'shop', name: 'api' };
export const limitPath = 'spec.template.spec.containers[api].resources.limits.memory';
export const signal = new AbortController().signal;
export const policy = {
  tiers: { 1: 'open', 2: 'ask', 3: 'report' },
  allow: ['revert-field', 'revert-commit', 'memory-limit', 'misspelt-key', 'rule-for'],
  draftReverts: true,
  shadow: false,
  approvalExpiry: 4 * 3_600_000,
};

export function patchOf(digest = 'a', kind = 'memory-limit', rest = {}) {
  return {
    ...{ kind, digest, repository: 'gitops', base: { branch: 'main', commit: 'c1' }, title: 'Raise it', diff: digest },
    body: { cause: 'c', change: 'c', why: 'w', expect: 'e', risk: 'r' },
    files: [{ path: 'api.yaml', splices: [{ at: 8, remove: 2, insert: '128' }] }],
    effects: [{ object, action: 'change', fields: [{ path: limitPath, from: '64Mi', to: '128Mi' }] }],
    ...rest,
  };
}

/** A forge that opens a pull request for each new branch, as a real one does. */
function fakeForge(world) {
  const find = (branch) => world.pulls.find((pull) => pull.branch === branch);
  const done = (value) => ({ outcome: 'done', value });
  return {
    async publish({ name, edits, draft }) {
      const branch = branchPrefix + name;
      if (world.forgeDown) return world.forgeDown;
      if (!find(branch)) world.pulls.push({ branch, number: world.pulls.length + 1, url: 'u', state: 'open', draft });
      find(branch).holds = edits[0].after;
      world.pushes.push(edits[0].after);
      await world.afterPush?.();
      return done({ branch, number: find(branch).number, url: 'u' });
    },
    state: async ({ branch }) =>
      done({ state: find(branch).state, commit: world.mergedAs ?? 'm1', at: '2026-01-01T00:00:00.000Z' }),
    async find({ name }) {
      const pull = find(branchPrefix + name);
      return done(pull ? { branch: pull.branch, number: pull.number, url: 'u' } : null);
    },
    async comment(number, _marker, text) {
      world.pulls[number - 1].comment = text;
      return done(null);
    },
  };
}

/** The real store and steps between fake ports, with a clock that the test moves. */
export async function testWorld(settings = {}, given = undefined) {
  const stored = given ?? (await openStore('sqlite::memory:'));
  const world = { now: Date.now(), patch: patchOf(), pulls: [], pushes: [], activities: [], drafts: 0, entries: [] };
  const observe = (activity) => world.activities.push(activity);
  const store = observingProposals(stored, observe);
  const drafted = (patch) => ({ patch, edits: [{ path: 'api.yaml', before: '', after: patch.digest }] });
  const options = {
    ...{ store, observe, channels: ['hook'], redact: [], worktrees: [], bodyOf: () => '', now: () => world.now },
    clusters: [{ name: 'prod' }, { name: 'test' }],
    policy: { ...policy, ...settings },
    forges: new Map([['gitops', fakeForge(world)]]),
    journal: { about: async () => world.entries },
    drafter: {
      async draft() {
        world.drafts += 1;
        return world.undraftable ?? drafted(world.patch);
      },
      refresh: async (patch) => world.conflict ?? drafted(patch),
    },
    verifier: async ({ cluster }, watch, now) =>
      watch.arrivedAt
        ? { state: world.verdicts?.[cluster] ?? world.verdict ?? 'worked', reason: 'Judged.' }
        : { state: 'verifying', reason: 'It has arrived.', watch: { arrivedAt: now }, againAt: now + 1000 },
  };
  const claim = (limit = 10) => ({ limit, now: world.now, until: world.now + 10_000 });
  const unlessLost = (work) => work.catch((error) => (error instanceof LeaseLost ? undefined : Promise.reject(error)));
  let revision = 0;

  /** Claims what is due, and returns the work, not yet done. */
  async function claimWork() {
    const notes = await store.transact((tx) => tx.proposals.claimNotes(claim()));
    const records = await store.transact((tx) => tx.proposals.claim(claim()));
    return [
      ...notes.map((note) => () => unlessLost(draftNote(note, signal, options))),
      ...records.map((record) => () => unlessLost(advance(record, signal, options))),
    ];
  }

  async function report(incidentId, fingerprint = 'f1', proposes = true) {
    const change = { object, revision: String(revision++), fields: [] };
    const finding = {
      fingerprint,
      cause: 'oom-killed',
      severity: 'critical',
      title: 'Out of memory',
      affected: [],
      path: [],
      object,
      change,
      evidence: [],
    };
    const body = {
      status: 'concluded',
      summary: 'Out of memory.',
      alerts: [],
      findings: [finding],
      evidence: [],
      gaps: [],
      recalled: [],
    };
    const occasion = { channels: ['hook'], policy: defaultPolicy, now: world.now, proposes };
    await store.transact((tx) => conclude(tx, { incidentId, report: body, retry: false }, occasion));
    return incidentId;
  }

  return Object.assign(world, {
    ...{ store, options, claimWork, report },
    desk: createProposalDesk({ store: stored, redact: [], observe, drafting: options }),
    all: async (filter = {}) => (await store.proposals.list({ limit: 100, ...filter })).items,
    async fire(cluster = 'prod', fingerprint = 'f1', proposes = true) {
      const identity = { key: `k${revision}`, cluster, subject: 'api' };
      return report(await store.transact((tx) => tx.incidents.open(identity, world.now)), fingerprint, proposes);
    },
    end: (id) =>
      store.transact(async ({ incidents }) =>
        incidents.save({ ...(await incidents.head(id)), resolvedAt: world.now, told: 'resolved' }, world.now),
      ),
    /** Moves the clock, and does all that is then due. */
    async run(ms = 0) {
      world.now += ms;
      for (let work = await claimWork(); work.length > 0; work = await claimWork())
        for (const each of work) await each();
    },
    /** Delivers the messages, and returns those about proposals. */
    told: () =>
      store.transact(async ({ outbox }) => {
        const told = [];
        const due = () => outbox.claim('hook', { ...claim(), now: world.now + 60_000 });
        for (let batch = await due(); batch.length > 0; batch = await due()) {
          for (const message of batch) await outbox.complete(message);
          told.push(...batch.map(({ notification }) => notification).filter(({ proposal }) => proposal));
        }
        return told;
      }),
  });
}
