import fc from 'fast-check';
import { expect } from 'vitest';
import { LeaseLost } from '../../../domain/work.ts';
import { leaseMs, ops } from './bench.ts';

const pick = fc.nat(50);
const weighted = (weight, fields) => ({ weight, arbitrary: fc.record(fields, { noNullPrototype: true }) });
const is = fc.constant;
const outcomes = ['done', 'done', 'done', 'empty', 'retry', 'blocked', 'shutdown'];
const moves = fc.oneof(
  weighted(2, { move: is('add'), clusters: fc.subarray(['eu', 'us', 'ap'], { minLength: 1 }), key: fc.nat(4) }),
  weighted(5, { move: is('claim'), worker: fc.nat(1), limit: fc.integer({ min: 1, max: 4 }) }),
  weighted(9, { move: is('step'), pick, outcome: fc.constantFrom(...outcomes) }),
  weighted(1, { move: is('crash'), worker: fc.nat(1) }),
  weighted(1, { move: is('renew'), pick }),
  weighted(2, { move: is('wait'), ms: fc.constantFrom(5000, leaseMs, 60_000, 400_000) }),
  // Rounds in which every try fails, since a card takes five to block.
  weighted(1, { move: is('outage'), rounds: fc.integer({ min: 2, max: 5 }), crashes: fc.boolean() }),
  weighted(2, { move: is('reply'), pick }),
  weighted(1, { move: is('cancel'), pick }),
);

const settled = ({ state }) => state === 'done' || state === 'cancelled';

/** The rules as docs/tasks.md gives them, kept beside the real board and compared with it after each move. */
function modelOf({ store, clock, desk, add, claim, settle }) {
  const [cards, keys] = [[], new Map()];
  /** What the workers believe they hold, rightly or not. */
  let holds = [];
  const childrenOf = (card) => cards.filter(({ parent }) => parent === card);
  const set = (card, state, changes = {}) => Object.assign(card, { state, lease: null, ...changes });

  function fail(card, waitMs) {
    card.attempts += 1;
    set(card, card.attempts === 5 ? 'blocked' : 'queued', { dueAt: clock.now + waitMs });
  }

  const act = {
    async add({ clusters, key }) {
      const tree = await add(clusters, { key: String(key), chat: { channel: 'chat' } });
      if (keys.has(key)) return expect(tree.id).toBe(keys.get(key));
      keys.set(key, tree.id);
      const fresh = { state: 'queued', attempts: 0, done: 0, steps: 2, dueAt: clock.now, lease: null };
      const parent = { ...fresh, id: tree.id, ...(clusters.length > 1 && { state: 'waiting', steps: 1 }) };
      expect(tree.children.flatMap((child) => child.clusters)).toEqual(clusters.length > 1 ? clusters : []);
      cards.push(parent, ...tree.children.map(({ id }) => ({ ...fresh, id, parent })));
    },

    async claim({ worker, limit }) {
      for (const card of cards) if (card.state === 'running' && card.dueAt <= clock.now) fail(card, 0);
      const due = cards.filter(({ state, dueAt }) => state === 'queued' && dueAt <= clock.now);
      const idle = cards.every(({ state }) => state !== 'running');
      const got = await claim(limit);
      expect(got.length).toBeLessThanOrEqual(limit);
      if (idle) expect(got.length > 0).toBe(due.length > 0);
      for (const record of got) {
        const card = due.find(({ id }) => id === record.task.id) ?? expect.fail('A card was claimed out of turn.');
        set(card, 'running', { lease: record.lease, dueAt: clock.now + leaseMs });
        holds.push({ worker, card, record });
      }
    },

    async step({ pick, outcome }) {
      if (holds.length === 0) return;
      const [hold] = holds.splice(pick % holds.length, 1);
      const { card, record } = hold;
      const given = {
        done: { outcome: 'done', result: { summary: 'Fine.' } },
        empty: { outcome: 'done' },
        retry: { outcome: 'retry', reason: 'Down.' },
        blocked: { outcome: 'blocked', needs: { text: 'A key.' } },
      }[outcome];
      if (card.lease !== record.lease) return expect(settle(record, given)).rejects.toThrow(LeaseLost);
      const next = await settle(record, given);
      const last = card.done === card.steps - 1;
      if (outcome === 'shutdown') return set(card, 'queued', { dueAt: clock.now });
      if (outcome === 'blocked') return set(card, 'blocked');
      if (outcome === 'retry' || (outcome === 'empty' && last))
        return fail(card, [15, 45, 180, 360][card.attempts] * 1000);
      card.done += 1;
      if (last) return set(card, 'done');
      // As when the commit's confirmation was lost.
      await settle(record, given);
      holds.push({ ...hold, record: next });
    },

    crash({ worker }) {
      holds = holds.filter((hold) => hold.worker !== worker);
    },

    async renew({ pick }) {
      const { card, record } = holds[pick % holds.length] ?? {};
      if (!card) return;
      const held = await store.transact(({ tasks }) => tasks.renew(record, clock.now + leaseMs));
      expect(held).toBe(card.lease === record.lease);
      if (held) card.dueAt = clock.now + leaseMs;
    },

    wait({ ms }) {
      clock.now += ms;
    },

    outage: ({ rounds, crashes }) => act.rounds(rounds, crashes ? undefined : 'retry'),

    async rounds(rounds, outcome) {
      for (let round = 0; round < rounds; round++) {
        clock.now += 400_000;
        await play({ move: 'claim', worker: 0, limit: 8 });
        while (outcome && holds.length > 0) await act.step({ pick: 0, outcome });
        if (!outcome) holds = [];
        followChildren();
      }
    },

    async reply({ pick }) {
      const card = cards[pick % cards.length];
      if (!card) return;
      const open = childrenOf(card).filter((child) => !settled(child));
      const stuck = (open.length > 0 ? open : [card]).filter(({ state }) => state === 'blocked');
      expect((await desk.reply(card.id, 'Go on.', ops)).declined).toBe(stuck.length > 0 ? undefined : 'conflict');
      for (const each of stuck) set(each, 'queued', { attempts: 0, dueAt: clock.now });
    },

    async cancel({ pick }) {
      const card = cards[pick % cards.length];
      if (!card) return;
      expect((await desk.cancel(card.id, ops)).declined).toBe(card.state === 'done' ? 'conflict' : undefined);
      for (const each of [card, ...childrenOf(card)]) if (!settled(each)) set(each, 'cancelled');
    },
  };

  function followChildren() {
    for (const card of cards.filter((each) => childrenOf(each).length > 0 && !each.merging && !settled(each))) {
      const open = childrenOf(card).filter((child) => !settled(child));
      if (open.length === 0) set(card, 'queued', { merging: true, dueAt: clock.now });
      else set(card, open.every(({ state }) => state === 'blocked') ? 'blocked' : 'waiting');
    }
  }

  async function play(move) {
    await act[move.move](move);
    followChildren();
  }

  async function compare() {
    const real = [];
    for (const { id } of cards.filter(({ parent }) => !parent)) {
      real.push(await store.tasks.record(id), ...(await store.tasks.children(id)));
    }
    const seen = real.map(({ task: { id, state, attempts, steps, needs, result }, lease }) => {
      const done = steps.filter((step) => step.done).length;
      return [id, state, attempts, done, lease, Boolean(needs?.text), state === 'done' && Boolean(result?.summary)];
    });
    const expected = cards.map(({ id, state, attempts, done, lease }) => [
      ...[id, state, attempts, done, lease],
      ...[state === 'blocked', state === 'done'],
    ]);
    expect(seen).toEqual(expected);
  }

  /** However it went, healthy workers and a person who replies bring every card to its end, and the channel hears it. */
  async function drain() {
    for (let round = 0; !cards.every(settled); round++) {
      expect(round).toBeLessThan(30);
      for (const [pick, { state }] of cards.entries()) if (state === 'blocked') await play({ move: 'reply', pick });
      await act.rounds(1, 'done');
    }
    await compare();
    const requests = cards.filter(({ parent }) => !parent);
    const told = await store.transact(async ({ outbox }) => {
      const messages = await outbox.claim('chat', { limit: 99, now: clock.now, until: clock.now + 1 });
      for (const message of messages) await outbox.complete(message);
      return messages.map(({ notification: { task } }) => `${task.id} ${task.state}`);
    });
    expect(told.sort()).toEqual(requests.map(({ id, state }) => `${id} ${state}`));
    expect(await store.prune(clock.now + 1, 99)).toBe(requests.length);
  }

  return { play, compare, drain };
}

/** Plays random scripts of 20 to 40 moves on a `bench`. They share its database, so a failed one is not shrunk. */
export function checkRules(board, numRuns) {
  const property = fc.asyncProperty(fc.array(moves, { minLength: 20, maxLength: 40 }), async (script) => {
    const { play, compare, drain } = modelOf(board);
    for (const move of [{ move: 'add', clusters: ['eu', 'us'], key: 0 }, ...script]) {
      await play(move);
      await compare();
    }
    await drain();
  });
  return fc.assert(property, { numRuns, endOnFailure: true });
}
