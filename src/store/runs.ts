import { randomUUID } from 'node:crypto';
import type { RunHead, Runs } from '../domain/run-queue.ts';
import { type Claim, LeaseLost } from '../domain/work.ts';
import { newId } from './ids.ts';
import type { RunRow } from './runs-table.ts';
import type { Database } from './schema.ts';

const headColumns = ['id', 'incident_id', 'state', 'due_at', 'updated_at', 'body'] as const;
type HeadRow = Pick<RunRow, (typeof headColumns)[number]>;

function headOf({ id, incident_id: incident, state, due_at: dueAt, updated_at: updatedAt, body }: HeadRow): RunHead {
  return { ...(JSON.parse(body) as RunHead), id, incident, state, dueAt, updatedAt };
}

function rowOf({ id, incident, state, dueAt, updatedAt, ...rest }: RunHead, now: number): HeadRow {
  return { id, incident_id: incident, state, due_at: dueAt, updated_at: now, body: JSON.stringify(rest) };
}

function parsed<T>(json: string | null): T | null {
  return json === null ? null : (JSON.parse(json) as T);
}

function isHeld(run: RunHead | undefined, { lease }: RunHead): run is RunHead {
  return run?.state === 'running' && run.lease === lease;
}

/** The queue is bounded and transactions run one at a time, so the choice is made here and not in SQL. */
async function claim(runs: Runs, { limit, now, until }: Claim, slots: number, perCluster = slots): Promise<RunHead[]> {
  const all = await runs.unfinished();
  const running = all.filter(({ state, dueAt }) => state === 'running' && (dueAt ?? 0) > now);
  const busy = new Set(running.map(({ incident }) => incident));
  const claimed: RunHead[] = [];
  for (const run of all) {
    if (run.state === 'waiting' || running.includes(run)) continue;
    if (run.outcome) {
      await runs.save({ ...run, state: 'done', lease: null, dueAt: null }, now);
      continue;
    }
    if (claimed.length >= Math.min(limit, slots - running.length) || (run.incident && busy.has(run.incident))) continue;
    if ([...running, ...claimed].filter(({ cluster }) => cluster === run.cluster).length >= perCluster) continue;
    const next: RunHead = { ...run, state: 'running', lease: randomUUID(), dueAt: until, attempts: run.attempts + 1 };
    await runs.save(next, now);
    busy.add(run.incident);
    claimed.push(next);
  }
  return claimed;
}

export function runsIn(db: Database): Runs {
  const heads = () => db.selectFrom('runs').select(headColumns);
  const runs: Runs = {
    async get(id) {
      const row = await db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
      if (!row) return undefined;
      return {
        ...headOf(row),
        basis: parsed(row.basis),
        report: parsed(row.report),
        trajectory: parsed(row.trajectory),
      };
    },

    async head(id) {
      const row = await heads().where('id', '=', id).executeTakeFirst();
      return row && headOf(row);
    },

    async list({ limit, cursor, state, incident }) {
      let query = heads().orderBy('id', 'desc');
      if (cursor) query = query.where('id', '<', cursor);
      if (state) query = query.where('state', '=', state);
      if (incident) query = query.where('incident_id', '=', incident);
      const found = await query.limit(limit + 1).execute();
      const items = found.slice(0, limit).map(headOf);
      return { items, next: found.length > limit ? (items.at(-1)?.id ?? null) : null };
    },

    async unfinished(incident) {
      const all = heads().where('state', 'in', ['queued', 'running', 'waiting']).orderBy('id');
      const rows = await (incident ? all.where('incident_id', '=', incident) : all).execute();
      return rows.map(headOf).sort((a, b) => a.priority - b.priority);
    },

    async add(order, now, dueAt) {
      const head: RunHead = {
        ...order,
        ...{
          id: order.id ?? newId(now),
          createdAt: now,
          updatedAt: now,
          state: 'queued',
          attempts: 0,
          dueAt: dueAt ?? null,
        },
        ...{ lease: null, outcome: null, reason: null, waitingFor: null, decision: null },
      };
      await db.insertInto('runs').values(rowOf(head, now)).execute();
      return head;
    },

    async save(head, now, { basis, report, trajectory } = {}) {
      const { id, ...row } = rowOf(head, now);
      const contents = {
        ...(basis && { basis: JSON.stringify(basis) }),
        ...(report && { report: JSON.stringify(report) }),
        ...(trajectory && { trajectory: JSON.stringify(trajectory) }),
        ...(head.state === 'done' && { basis: null }),
      };
      await db
        .updateTable('runs')
        .set({ ...row, ...contents })
        .where('id', '=', id)
        .execute();
    },

    claim: (...asked) => claim(runs, ...asked),

    async held(claimed) {
      const run = await runs.head(claimed.id);
      if (!isHeld(run, claimed)) throw new LeaseLost();
      return run;
    },

    async renew(claimed, until) {
      const run = await runs.head(claimed.id);
      if (!isHeld(run, claimed)) return false;
      await db.updateTable('runs').set({ due_at: until }).where('id', '=', run.id).execute();
      return run.outcome === null;
    },
  };
  return runs;
}

/** An incident's runs are kept as long as it is, since its reports name them. */
export async function pruneRuns(db: Database, before: number, limit: number): Promise<number> {
  const old = db
    .selectFrom('runs')
    .leftJoin('incidents', 'incidents.id', 'runs.incident_id')
    .select('runs.id')
    .where('runs.state', '=', 'done')
    .where('runs.updated_at', '<', before)
    .where('incidents.id', 'is', null)
    .limit(limit);
  return Number((await db.deleteFrom('runs').where('id', 'in', old).executeTakeFirstOrThrow()).numDeletedRows);
}
