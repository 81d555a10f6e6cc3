import './tasks.css';
import type { VNode } from 'preact';
import type { TaskHead, TaskState, TaskTree } from '../../../../src/domain/tasks.ts';
import { clip, listOf } from '../../../../src/domain/text.ts';
import { send, useApi, useSession } from '../../api.ts';
import { Card, Empty, Link, Time } from '../../components/index.ts';
import { navigate, pathWith } from '../../router.ts';
import { cleaned } from '../incident/clean.ts';
import { Field, TextForm } from '../shared/form.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { Filter, type Page, Pager, useParam } from '../shared/paged.tsx';
import { newsOf, State } from './state.tsx';

const states = {
  blocked: 'Blocked',
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting for clusters',
  done: 'Done',
  cancelled: 'Cancelled',
};

/** As many as can be open at once, so that a column of open cards is whole. */
const mostOpen = '100';

async function add({ text, clusters = '', namespace, agent }: Record<string, string>): Promise<void> {
  const named = clusters.split(/[\s,]+/).filter(Boolean);
  const task = await send<TaskTree>('POST', '/api/v1/tasks', {
    request: text,
    clusters: named.length > 0 ? named : undefined,
    namespace: namespace || undefined,
    agent: agent || undefined,
  });
  navigate(`/tasks/${task.id}`);
}

function NewRequest(): VNode {
  const { clusters } = useSession();
  return (
    <Card>
      <TextForm label="New request" placeholder="Audit all clusters" longest={2000} verb="Add" submit={add}>
        {clusters.length > 1 && <Field name="clusters" label="Clusters (optional)" example={clusters[0] ?? ''} />}
        <Field name="namespace" label="Namespace (optional)" example="shop" />
        <Field name="agent" label="Agent (optional)" example="investigator" />
      </TextForm>
    </Card>
  );
}

function Cards({ label, items }: { label: string; items: TaskHead[] }): VNode {
  return (
    <ol class="ruled-list" aria-label={label}>
      {cleaned(items).map((task) => (
        <li key={task.id}>
          <Link href={`/tasks/${task.id}`} class="task-card">
            <strong>{clip(task.request, 160)}</strong>
            <span class="muted">{clip(newsOf(task) ?? '', 160)}</span>
            <span class="meta-line">
              <State task={task} />
              <span>{[task.requestedBy, listOf(task.clusters, 2) || task.agent].filter(Boolean).join(' · ')}</span>
              <Time at={task.updatedAt} />
            </span>
          </Link>
        </li>
      ))}
    </ol>
  );
}

function InState({ state, limit }: { state: TaskState; limit: string }): VNode {
  const page = useApi<Page<TaskHead>>(pathWith('/api/v1/tasks', { state, limit }), { live: true });
  return (
    <Loaded from={page}>
      {({ items, next }) => (
        <>
          {items.length > 0 && <Cards label={states[state]} items={items} />}
          {next && <Link href={`/tasks?state=${state}`}>All that are {state}</Link>}
        </>
      )}
    </Loaded>
  );
}

function Column({ title, of, limit = mostOpen }: { title: string; of: TaskState[]; limit?: string }): VNode {
  return (
    <section class="task-column" aria-label={title}>
      <h2>{title}</h2>
      {of.map((state) => (
        <InState key={state} state={state} limit={limit} />
      ))}
      <p class="muted task-none">None</p>
    </section>
  );
}

function Listed({ state }: { state: string }): VNode {
  const path = pathWith('/api/v1/tasks', { state, cursor: useParam('cursor'), limit: '20' });
  return (
    <Loaded from={useApi<Page<TaskHead>>(path, { live: true })}>
      {({ items, next }) => (
        <>
          {items.length > 0 ? <Cards label="Tasks" items={items} /> : <Empty title="No task matches" />}
          <Pager next={next} />
        </>
      )}
    </Loaded>
  );
}

export function TasksPage(): VNode {
  const state = useParam('state');
  return (
    <div class="stack">
      <div class="page-head task-list-head">
        <h1>Tasks</h1>
        <p class="muted">What was asked for, and where it stands</p>
        <Filter name="state" options={states} />
      </div>
      {useSession().can.includes('ask') && <NewRequest />}
      {state ? (
        <Listed state={state} />
      ) : (
        <div class="task-board">
          <Column title="Needs a person" of={['blocked']} />
          <Column title="Under way" of={['running', 'waiting', 'queued']} />
          <Column title="Ended" of={['done', 'cancelled']} limit="5" />
        </div>
      )}
    </div>
  );
}
