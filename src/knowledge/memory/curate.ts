import { messageOf } from '../../domain/errors.ts';
import type { Incident } from '../../domain/incidents.ts';
import { builtInKinds, matchKind } from '../../domain/kinds.ts';
import { longestNote, type Memory, type MemoryEntry, type MemoryReader } from '../../domain/memory.ts';
import type { PastRecord } from '../../domain/past-incidents.ts';
import type { Report } from '../../domain/report.ts';
import { count, sentence } from '../../domain/text.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { type Draft, draftOf, judgedDraft, type Named, objectOf, titleOf } from './curate-entries.ts';
import { type Listing, type Page, search } from './curate-search.ts';
import { fitEntry } from './entry.ts';
import { type ImportSummary, keep, sift } from './import.ts';
import { whyNoCause } from './import-causes.ts';

export interface Declined {
  declined: 'invalid' | 'unknown' | 'conflict' | 'busy' | 'unavailable';
  /** One line for a person. */
  reason: string;
}

/** For the audit log. It holds no text of the entry. */
export interface MemoryChange {
  type: 'memory-changed';
  action: 'confirm' | 'correct' | 'wrong' | 'forget' | 'note' | 'propose' | 'import';
  by: string;
  entry?: string;
  /** How many an import added or updated. */
  entries?: number;
}

export interface Note {
  text: string;
  object?: Named | undefined;
}

type Outcome = Promise<MemoryEntry | Declined>;

/** All that people and models do to memory. The caller has checked that `by` may. */
export interface MemoryDesk {
  list(listing: Listing): Promise<Page>;
  get(id: string): Outcome;
  /** Vouches for an entry, or accepts a model's note. */
  confirm(id: string, by: string): Outcome;
  /** `text` is the real cause, or the note as it should read. */
  correct(id: string, text: string, by: string): Outcome;
  /** The entry is then recalled only as a warning. */
  markWrong(id: string, by: string): Outcome;
  /** Yields the entry as it was. */
  forget(id: string, by: string): Outcome;
  note(note: Note, by: string): Outcome;
  /** A model's note, which is not recalled until a person confirms it. */
  propose(note: Note, run: string): Outcome;
  /** Marks a report's root cause right or wrong, resolved or not. A correction in words outranks either. */
  judge(subject: Report | Incident, right: boolean, by: string): Outcome;
  import(records: readonly PastRecord[], by: string): Promise<ImportSummary | Declined>;
}

interface DeskOptions {
  store: { memory: MemoryReader; transact<T>(work: (tx: { memory: Memory }) => Promise<T>): Promise<T> };
  redact: readonly RegExp[];
  observe(change: MemoryChange): void;
  now?: () => number;
}

const notesPerRun = 3;
const mostWaiting = 50;
const waitsForMs = 30 * 86_400_000;
/** Small, since alerts wait for the same database. */
const entriesPerCommit = 20;

const noSuchEntry: Declined = { declined: 'unknown', reason: 'There is no such entry. List memory to see the ids.' };

function invalid(reason: string): Declined {
  return { declined: 'invalid', reason };
}

function badLength(text: string): Declined | undefined {
  const length = [...text.trim()].length;
  if (length > 0 && length <= longestNote) return undefined;
  return invalid(`The text has ${count(length, 'character')}. Write 1 to ${longestNote}.`);
}

function vouched(entry: Draft, standing: Draft['standing'], by: string): Draft {
  return { ...entry, standing, by, expiresAt: null };
}

function corrected(entry: Draft, text: string, by: string): Draft | Declined {
  const why = entry.origin === 'note' ? undefined : whyNoCause(text);
  if (why) return invalid(`The correction was not kept: ${why}. Say what the cause was, or mark the entry wrong.`);
  const title = entry.origin === 'import' && entry.title !== titleOf(entry.text) ? entry.title : titleOf(text);
  return { ...vouched(entry, 'corrected', by), cause: null, title, text };
}

async function noRoomToWait(memory: Memory, by: string, now: number): Promise<Declined | undefined> {
  const { items } = await memory.list({ limit: mostWaiting, standing: 'proposed' });
  const waiting = items.filter(({ expiresAt }) => Date.parse(expiresAt ?? '') > now);
  if (waiting.length >= mostWaiting) return { declined: 'busy', reason: `${mostWaiting} notes already wait.` };
  if (waiting.filter((entry) => entry.by === by).length < notesPerRun) return undefined;
  return { declined: 'busy', reason: `A run may leave ${notesPerRun} notes.` };
}

export function createMemoryDesk({ store, redact, observe, now = Date.now }: DeskOptions): MemoryDesk {
  /** Stores what `decide` yields, unless that is a refusal or `{ kept }`. */
  async function write(
    { action, by }: Pick<MemoryChange, 'action' | 'by'>,
    decide: (memory: Memory) => Promise<Draft | Declined | { kept: MemoryEntry }>,
  ): Outcome {
    const result = await store.transact(async ({ memory }) => {
      const decided = await decide(memory);
      if ('declined' in decided || 'kept' in decided) return decided;
      const entry = fitEntry(decided);
      return { id: await memory.put(entry), ...entry };
    });
    if ('kept' in result) return result.kept;
    if ('id' in result) observe({ type: 'memory-changed', action, by, entry: result.id });
    return result;
  }

  function revise(action: MemoryChange['action'], id: string, by: string, how: (old: Draft) => Draft | Declined) {
    return write({ action, by }, async (memory) => {
      const old = await memory.get(id);
      return old ? how(old) : noSuchEntry;
    });
  }

  function noteDraft(note: Note, standing: Draft['standing'], by: string): Draft | Declined {
    const refusal = badLength(note.text);
    if (refusal) return refusal;
    const { text, object: named } = createRedactor(redact).value({ ...note, text: note.text.trim() });
    const object = named ? objectOf(named) : null;
    if (object && !object.namespace && matchKind(object.kind, builtInKinds)?.namespaced) {
      return invalid(`Say which namespace the ${object.kind} is in.`);
    }
    return draftOf({ origin: 'note', standing, object, title: titleOf(text), text, by }, now());
  }

  return {
    list: (listing) => search(store.memory, listing),
    get: async (id) => (await store.memory.get(id)) ?? noSuchEntry,
    confirm: (id, by) =>
      revise('confirm', id, by, (old) => vouched(old, old.standing === 'corrected' ? 'corrected' : 'confirmed', by)),
    correct: async (id, text, by) =>
      badLength(text) ??
      revise('correct', id, by, (old) => corrected(old, createRedactor(redact).text(text.trim()), by)),
    markWrong: (id, by) =>
      revise('wrong', id, by, (old) =>
        old.origin === 'note'
          ? invalid('A note cannot be wrong. Correct it, or forget it.')
          : vouched(old, 'wrong', by),
      ),
    async forget(id, by) {
      const gone = await store.transact(async ({ memory }) => {
        const old = await memory.get(id);
        return (await memory.forget(id)) ? old : undefined;
      });
      if (gone) observe({ type: 'memory-changed', action: 'forget', by, entry: id });
      return gone ?? noSuchEntry;
    },
    async note(note, by) {
      const draft = noteDraft(note, 'confirmed', by);
      return 'declined' in draft ? draft : write({ action: 'note', by }, async () => draft);
    },
    async propose(note, run) {
      const by = `model, in run ${run}`;
      const draft = noteDraft(note, 'proposed', by);
      if ('declined' in draft) return draft;
      return write({ action: 'propose', by }, async (memory) => {
        const kept = await memory.withFingerprint(draft.fingerprint);
        if (kept) return { kept };
        const expiresAt = new Date(now() + waitsForMs).toISOString();
        return (await noRoomToWait(memory, by, now())) ?? { ...draft, expiresAt };
      });
    },
    async judge(subject, right, by) {
      const [report, incident] = 'report' in subject ? [subject.report, subject.id] : [subject, null];
      const fresh = report && judgedDraft(report, incident);
      if (!fresh) return { declined: 'conflict', reason: 'There is no diagnosis to judge: no cause has been found.' };
      return write({ action: right ? 'confirm' : 'wrong', by }, async (memory) => {
        const old = await memory.withFingerprint(fresh.fingerprint);
        if (old?.standing === 'corrected') return { kept: old };
        if (right && !old && report.status !== 'concluded') {
          return { declined: 'conflict', reason: `The report is ${report.status}, so it is not kept. Leave a note.` };
        }
        return vouched(old ?? fresh, right ? 'confirmed' : 'wrong', by);
      });
    },
    async import(records, by) {
      const { candidates, skipped } = await sift(records, { redact, by, now: now() });
      const summary = { imported: 0, updated: 0, known: records.length - skipped.length - candidates.length, skipped };
      for (let at = 0; at < candidates.length; at += entriesPerCommit) {
        const outcomes = await store
          .transact(async ({ memory }) => {
            const each: Awaited<ReturnType<typeof keep>>[] = [];
            for (const candidate of candidates.slice(at, at + entriesPerCommit))
              each.push(await keep(memory, candidate));
            return each;
          })
          .catch((error: unknown) => sentence(messageOf(error)));
        if (typeof outcomes === 'string') {
          const stopped = `The import stopped after ${at} of ${count(candidates.length, 'entry', 'entries')}.`;
          tell(summary, by);
          return { declined: 'unavailable', reason: `${stopped} ${outcomes} Run it again: nothing is imported twice.` };
        }
        for (const outcome of outcomes) summary[outcome]++;
      }
      tell(summary, by);
      return summary;
    },
  };

  function tell({ imported, updated }: ImportSummary, by: string): void {
    if (imported + updated > 0) observe({ type: 'memory-changed', action: 'import', by, entries: imported + updated });
  }
}
