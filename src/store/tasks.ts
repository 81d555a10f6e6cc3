import { sql } from 'kysely';
import type { Report } from '../domain/report.ts';
import type { TaskRecord, Tasks } from '../domain/task-queue.ts';
import type { Task } from '../domain/tasks.ts';
import { compareText } from '../domain/text.ts';
import { newId } from './ids.ts';
import type { Database } from './schema.ts';
import type { TaskRow } from './tasks-table.ts';

const rowsPerInsert = 200;
/** No fewer than the requests that can be open, since those without a parent count as one family. */
const queuedPerRequest = 100;

function recordOf({ body, due_at: dueAt, lease }: Pick<TaskRow, 'body' | 'due_at' | 'lease'>): TaskRecord {
  return { ...(JSON.parse(body) as Pick<TaskRecord, 'task' | 'chat'>), dueAt, lease };
}

function wholeOf(row: Pick<TaskRow, 'body' | 'due_at' | 'lease' | 'report' | 'kept'>): { task: Task; kept: unknown } {
  const { task } = recordOf(row);
  const report = row.report === null ? {} : { report: JSON.parse(row.report) as Report };
  return {
    task: { ...task, result: task.result && { ...task.result, ...report } },
    kept: row.kept === null ? undefined : JSON.parse(row.kept),
  };
}

function rowOf({
  task,
  chat,
  dueAt,
  lease,
}: TaskRecord): Omit<TaskRow, 'id' | 'parent_id' | 'request_key' | 'report' | 'kept'> {
  const { state, attempts, clusters, updatedAt } = task;
  return {
    ...{ state, attempts, lease, due_at: dueAt, updated_at: Date.parse(updatedAt) },
    cluster: clusters.length > 1 ? null : (clusters[0] ?? ''),
    body: JSON.stringify({ task, chat }),
  };
}

export function tasksIn(db: Database): Tasks {
  const records = () => db.selectFrom('tasks').select(['body', 'due_at', 'lease']);
  const rows = () => db.selectFrom('tasks').selectAll();
  return {
    newId,

    /** One statement, so that a parent and its children are of the same moment. */
    async get(id) {
      const found = await db
        .selectFrom('tasks')
        .select([
          'id',
          'body',
          'due_at',
          'lease',
          sql<string | null>`case when id = ${id} then report end`.as('report'),
        ])
        .where((row) => row.or([row('id', '=', id), row('parent_id', '=', id)]))
        .execute();
      const own = found.find((row) => row.id === id);
      if (!own) return undefined;
      const children = found.filter((row) => row !== own).sort((a, b) => compareText(a.id, b.id));
      return { ...wholeOf({ ...own, kept: null }).task, children: children.map((row) => recordOf(row).task) };
    },

    async list({ limit, cursor, state }) {
      let query = records().where('parent_id', 'is', null).orderBy('id', 'desc');
      if (cursor) query = query.where('id', '<', cursor);
      if (state) query = query.where('state', '=', state);
      const found = await query.limit(limit + 1).execute();
      const items = found.slice(0, limit).map((row) => recordOf(row).task);
      return { items, next: found.length > limit ? (items.at(-1)?.id ?? null) : null };
    },

    record: async (id) => (await records().where('id', '=', id).execute()).map(recordOf)[0],
    withKey: async (key) => (await records().where('request_key', '=', key).execute()).map(recordOf)[0],
    whole: async (id) => (await rows().where('id', '=', id).execute()).map(wholeOf)[0],
    children: async (id) => (await records().where('parent_id', '=', id).orderBy('id').execute()).map(recordOf),
    wholeChildren: async (id) => (await rows().where('parent_id', '=', id).orderBy('id').execute()).map(wholeOf),

    async anyUntried(id) {
      const children = db.selectFrom('tasks').select('id').where('parent_id', '=', id).orderBy('id', 'desc');
      return (await children.where('state', '=', 'queued').where('attempts', '=', 0).limit(1).execute()).length > 0;
    },

    async tickets() {
      const columns = ['id', 'parent_id', 'cluster', 'state', 'attempts', 'due_at'] as const;
      const place = sql<number>`row_number() over (partition by parent_id, state, attempts > 0 order by due_at, id)`;
      const due = db.selectFrom('tasks').select(columns).select(place.as('place')).where('due_at', '>=', 0);
      const found = await db
        .selectFrom(due.as('due'))
        .select(columns)
        .where((row) => row.or([row('state', '!=', 'queued'), row('place', '<=', queuedPerRequest)]))
        .execute();
      // Sorted here, since an `order by` would have the database walk all cards by their ids.
      return found
        .map(({ parent_id, due_at, ...rest }) => ({ ...rest, request: parent_id ?? rest.id, dueAt: due_at ?? 0 }))
        .sort((a, b) => compareText(a.id, b.id));
    },

    async open() {
      const found = await db
        .selectFrom('tasks')
        .select((row) => ['state', row.fn.countAll().as('cards'), row.fn.count('parent_id').as('children')])
        .where('state', 'in', ['queued', 'running', 'waiting', 'blocked'])
        .groupBy('state')
        .orderBy('state')
        .execute();
      return found.map(({ state, cards, children }) => ({
        state,
        cards: Number(cards),
        requests: Number(cards) - Number(children),
      }));
    },

    async add(added, key) {
      const all = added.map((record, at) => ({
        ...{ id: record.task.id, parent_id: record.task.parent, request_key: at === 0 ? (key ?? null) : null },
        ...rowOf(record),
      }));
      for (let at = 0; at < all.length; at += rowsPerInsert) {
        await db
          .insertInto('tasks')
          .values(all.slice(at, at + rowsPerInsert))
          .execute();
      }
    },

    async save(record, { report, kept } = {}) {
      const contents = {
        ...(report !== undefined && { report: report && JSON.stringify(report) }),
        ...(kept !== undefined && { kept: JSON.stringify(kept) }),
      };
      await db
        .updateTable('tasks')
        .set({ ...rowOf(record), ...contents })
        .where('id', '=', record.task.id)
        .execute();
    },

    async renew({ task, lease }, until) {
      const held = db.updateTable('tasks').where('id', '=', task.id).where('lease', '=', lease);
      return (await held.set({ due_at: until }).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
    },
  };
}

/** A request goes with its children, once it has ended and its last message has left. */
export async function pruneTasks(db: Database, before: number, limit: number): Promise<number> {
  const old = db
    .selectFrom('tasks')
    .select('id')
    .where('state', 'in', ['done', 'cancelled'])
    .where('updated_at', '<', before)
    .where('parent_id', 'is', null)
    .where(sql<boolean>`not exists (select 1 from outbox where incident_id = tasks.id)`)
    .limit(limit);
  return (await db.deleteFrom('tasks').where('id', 'in', old).returning('id').execute()).length;
}
