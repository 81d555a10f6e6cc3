import type { TaskThread, Thread, Threads } from '../domain/threads.ts';
import type { Database } from './schema.ts';

export function threadsIn(db: Database): Threads {
  const of = (incidentId: string) => db.selectFrom('threads').where('incident_id', '=', incidentId);
  const isStored = async (table: 'tasks' | 'proposals', id: string): Promise<boolean> =>
    (await db.selectFrom(table).select('id').where('id', '=', id).executeTakeFirst()) !== undefined;
  return {
    async audience(incidentId) {
      return (await of(incidentId).select('channel').execute()).map(({ channel }) => channel);
    },

    async join(incidentId, channels) {
      if (channels.length === 0) return;
      await db
        .insertInto('threads')
        .values(channels.map((channel) => ({ incident_id: incidentId, channel })))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    },

    async get(incidentId, channel) {
      const row = await of(incidentId).select(['root', 'body']).where('channel', '=', channel).executeTakeFirst();
      return row?.body ? { ...(JSON.parse(row.body) as Omit<Thread, 'root'>), root: row.root } : undefined;
    },

    async save(incidentId, channel, { root, ...rest }) {
      const row = { root, body: JSON.stringify(rest) };
      await db
        .insertInto('threads')
        .values({ incident_id: incidentId, channel, ...row })
        .onConflict((conflict) => conflict.columns(['incident_id', 'channel']).doUpdateSet(row))
        .execute();
    },

    async rooms(incidentId) {
      const rows = await of(incidentId).select('channel').where('root', 'is not', null).execute();
      return rows.map(({ channel }) => channel);
    },

    message(channel, id) {
      return db
        .selectFrom('thread_messages')
        .select(['incident_id as incidentId', 'revision'])
        .where((row) => row.and({ channel, id }))
        .executeTakeFirst();
    },

    async putMessage(channel, id, { incidentId, revision }) {
      await db
        .insertInto('thread_messages')
        .values({ channel, id, incident_id: incidentId, revision })
        .onConflict((conflict) => conflict.columns(['channel', 'id']).doUpdateSet({ revision }))
        .execute();
    },

    async subject(channel, id) {
      const row = await db
        .selectFrom('subject_messages')
        .selectAll()
        .where((each) => each.and({ channel, id }))
        .executeTakeFirst();
      if (row?.task_id) return { task: row.task_id };
      return row?.proposal_id ? { proposal: row.proposal_id } : undefined;
    },

    async putSubject(channel, id, subject) {
      const isTask = 'task' in subject;
      if (!(await (isTask ? isStored('tasks', subject.task) : isStored('proposals', subject.proposal)))) return;
      const row = { task_id: isTask ? subject.task : null, proposal_id: isTask ? null : subject.proposal };
      await db
        .insertInto('subject_messages')
        .values({ channel, id, ...row })
        .onConflict((conflict) => conflict.columns(['channel', 'id']).doUpdateSet(row))
        .execute();
    },

    async ofTask(task, channel) {
      const row = await db
        .selectFrom('task_threads')
        .select('body')
        .where((each) => each.and({ task_id: task, channel }))
        .executeTakeFirst();
      return row && (JSON.parse(row.body) as TaskThread);
    },

    async saveOfTask(task, channel, thread) {
      if (!(await isStored('tasks', task))) return;
      const body = JSON.stringify(thread);
      await db
        .insertInto('task_threads')
        .values({ task_id: task, channel, body })
        .onConflict((conflict) => conflict.columns(['task_id', 'channel']).doUpdateSet({ body }))
        .execute();
    },
  };
}
