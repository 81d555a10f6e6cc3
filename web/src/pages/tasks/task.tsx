import './tasks.css';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TaskHead, TaskResult, TaskTree } from '../../../../src/domain/tasks.ts';
import { clip, count, listOf } from '../../../../src/domain/text.ts';
import { send, useApi, useSession } from '../../api.ts';
import { Badge, Card, Failure, Link, Time } from '../../components/index.ts';
import { AuditReport } from '../audits/report.tsx';
import { cleaned } from '../incident/clean.ts';
import { ReportView } from '../incident/report-view.tsx';
import { Approval } from '../runs/approval.tsx';
import { useAction } from '../shared/action.ts';
import { TextForm } from '../shared/form.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { isOpen, newsOf, State } from './state.tsx';

interface Props {
  task: TaskTree;
  changed(): void;
}

function Cancel({ task, changed }: Props): VNode {
  const { run, busy, error } = useAction();
  const cancel = (): void => void run(() => send('POST', `/api/v1/tasks/${task.id}/cancel`).then(changed));
  return (
    <>
      <div class="button-row">
        <button type="button" class="button" aria-disabled={busy} onClick={cancel}>
          {task.parent ? 'Go on without this cluster' : 'Cancel this task'}
        </button>
      </div>
      {error && <Failure error={error} />}
    </>
  );
}

function Needs({ task, changed }: Props): VNode | null {
  const mayAsk = useSession().can.includes('ask');
  const { id, needs, children } = task;
  if (!needs || needs.approval) return null;
  const takesReply = children.length === 0 || children.some((child) => child.needs && !child.needs.approval);
  const reply = ({ text }: Record<string, string>) => send('POST', `/api/v1/tasks/${id}/reply`, { text }).then(changed);
  return (
    <Card title="What it needs">
      <div class="stack">
        <p>{cleaned(needs.text)}</p>
        {takesReply && mayAsk && (
          <TextForm key={task.replies.at(-1)?.at} label="Your reply" longest={2000} verb="Reply" submit={reply} />
        )}
        {takesReply && !mayAsk && <p class="muted">Only a user who has “ask” can reply.</p>}
      </div>
    </Card>
  );
}

function Steps({ task: { steps, retry, replies } }: { task: TaskHead }): VNode {
  return (
    <Card title="Steps">
      <div class="stack">
        <ol class="bare-list" aria-label="Steps">
          {steps.map(({ title, done }) => (
            <li key={title}>
              <Badge tone={done ? 'ok' : 'neutral'}>{done ? 'done' : 'not done'}</Badge> {title}
            </li>
          ))}
        </ol>
        {retry && (
          <p>
            The last try failed: {retry.reason} Next try: <Time at={retry.at} />
          </p>
        )}
        {replies.map(({ at, by, text }) => (
          <p key={at}>
            <span class="muted">
              {by ?? 'The API token'} replied <Time at={at} />:
            </span>{' '}
            {text}
          </p>
        ))}
      </div>
    </Card>
  );
}

function Clusters({ cards }: { cards: TaskHead[] }): VNode {
  const done = cards.filter(({ state }) => state === 'done');
  const rank = (card: TaskHead): number => (card.needs ? 0 : isOpen(card) ? 1 : 2);
  return (
    <section class="stack">
      <h2>{`${done.length} of ${count(cards.length, 'cluster')}`}</h2>
      <ol class="ruled-list" aria-label="Clusters">
        {cards
          .toSorted((a, b) => rank(a) - rank(b))
          .map((card) => (
            <li key={card.id}>
              <Link href={`/tasks/${card.id}`} class="task-card">
                <span>
                  <strong>{listOf(card.clusters)}</strong> <State task={card} />
                </span>
                <span class="muted">{clip(newsOf(card) ?? '', 300)}</span>
              </Link>
            </li>
          ))}
      </ol>
    </section>
  );
}

function Result({ task, result }: { task: TaskTree; result: TaskResult }): VNode {
  const { summary, report, proposals = [] } = result;
  const isKept = task.state === 'done' && task.parent === null;
  return (
    <>
      {(summary !== report?.summary || proposals.length > 0) && (
        <Card title={isOpen(task) ? 'So far' : 'Result'}>
          <div class="stack">
            <p>{cleaned(summary)}</p>
            {proposals.map((id) => (
              <Link key={id} href={`/proposals/${id}`}>
                Proposal {id}
              </Link>
            ))}
          </div>
        </Card>
      )}
      {report?.audit && <AuditReport report={report} id={isKept ? task.id : undefined} />}
      {report && !report.audit && <ReportView report={report} />}
    </>
  );
}

function Task({ task, changed }: Props): VNode {
  const shown = useMemo(() => cleaned({ ...task, result: null }), [task]);
  const { request, requestedBy, kind, agent, clusters, namespace, parent, createdAt, children } = shown;
  const mayAsk = useSession().can.includes('ask');
  return (
    <div class="stack task-page">
      <h1>{request}</h1>
      <p class="meta-line">
        <span role="status">
          <State task={task} />
        </span>
        <span>{[kind, agent, listOf(clusters, 3), namespace, requestedBy].filter(Boolean).join(' · ')}</span>
        <Time at={createdAt} />
        {parent && <Link href={`/tasks/${parent}`}>The whole request</Link>}
      </p>
      <Approval path={`/api/v1/tasks/${task.id}/approval`} waitingFor={task.needs?.approval} decided={changed} />
      <Needs task={task} changed={changed} />
      {isOpen(task) && mayAsk && <Cancel task={task} changed={changed} />}
      {task.result && <Result task={task} result={task.result} />}
      {children.length > 0 && <Clusters cards={children} />}
      <Steps task={shown} />
    </div>
  );
}

export function TaskPage({ id }: { id: string }): VNode {
  const task = useApi<TaskTree>(`/api/v1/tasks/${id}`, { live: true });
  return (
    <div class="stack">
      {!task.data && <h1>Task</h1>}
      <Loaded from={task}>{(data) => <Task key={id} task={data} changed={task.reload} />}</Loaded>
    </div>
  );
}
