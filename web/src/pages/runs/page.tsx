import './runs.css';
import type { VNode } from 'preact';
import { count } from '../../../../src/domain/text.ts';
import type { Run, RunSummary } from '../../../../src/incidents/runs/desk.ts';
import { send, useApi, useSession } from '../../api.ts';
import { Card, Empty, Link, Time } from '../../components/index.ts';
import { navigate, pathWith } from '../../router.ts';
import { cleaned } from '../incident/clean.ts';
import { ClusterField, Field, TextForm } from '../shared/form.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { Filter, type Page, Pager, useParam } from '../shared/paged.tsx';
import { elapsed, State, taskOf } from './state.tsx';

export { RunPage } from './run.tsx';

const states = { waiting: 'Needs approval', queued: 'Queued', running: 'Running', done: 'Done' };

async function ask({ text, cluster, namespace }: Record<string, string>): Promise<void> {
  const run = await send<Run>('POST', '/api/v1/ask', { question: text, cluster, namespace: namespace || undefined });
  navigate(`/runs/${run.id}`);
}

function Ask(): VNode {
  const { hasModel } = useSession();
  return (
    <Card>
      <TextForm label="Ask a question" placeholder="Why is checkout failing?" longest={2000} verb="Ask" submit={ask}>
        <ClusterField />
        <Field name="namespace" label="Namespace (optional)" example="shop" />
        {!hasModel && <p class="muted">No model is configured, so the answer is what code finds.</p>}
      </TextForm>
    </Card>
  );
}

/** The list does not carry a run's usage, so each run is read once it has some. */
function Cost({ id }: { id: string }): VNode {
  const { data, error } = useApi<Run>(`/api/v1/runs/${id}`);
  const usage = data?.trajectory?.usage;
  if (!usage) return <>{error ? 'Cost not known' : data && 'No tokens'}</>;
  return <>{`${count(usage.inputTokens + usage.outputTokens, 'token')} · ${elapsed(usage.ms)}`}</>;
}

function Row({ run }: { run: RunSummary }): VNode {
  const { id, state, cluster, namespace, askedBy, reason, waitingFor, incident } = run;
  const details = [askedBy, cluster, namespace, incident && `incident ${incident}`, waitingFor?.tool, reason];
  return (
    <li>
      <Link href={`/runs/${id}`} class="run-row">
        <span>
          <State run={run} />
        </span>
        <span class="run-what">
          <span class="run-task">{taskOf(run)}</span>
          <span class="meta-line">{details.filter(Boolean).join(' · ')}</span>
        </span>
        <span class="run-cost">
          {(state === 'done' || state === 'waiting') && <Cost key={run.updatedAt} id={id} />}
        </span>
        <Time at={run.createdAt} />
      </Link>
    </li>
  );
}

function NoRuns({ narrowed }: { narrowed: boolean }): VNode {
  const { can, hasModel } = useSession();
  if (narrowed) {
    return (
      <Empty title="No run matches">
        <Link href="/runs">Show all runs</Link>
      </Empty>
    );
  }
  return (
    <Empty title="No runs yet">
      <p>A run is a model's work on a question, or on an incident that code could not settle.</p>
      {!hasModel && (
        <p>
          To use a model, set <code>model.url</code> and <code>model.name</code> in the configuration.
        </p>
      )}
      <p>{can.includes('ask') ? 'Ask a question above to start one.' : 'To ask a question, a user needs “ask”.'}</p>
    </Empty>
  );
}

export function RunsPage(): VNode {
  const query = { state: useParam('state'), cursor: useParam('cursor') };
  const runs = useApi<Page<RunSummary>>(pathWith('/api/v1/runs', { ...query, limit: '15' }), { live: true });
  return (
    <div class="stack">
      <div class="page-head run-list-head">
        <h1>Runs</h1>
        <p class="muted">Every step the model took, and what it cost</p>
        <Filter name="state" options={states} />
      </div>
      {useSession().can.includes('ask') && <Ask />}
      <Loaded from={runs}>
        {({ items, next }) =>
          items.length === 0 ? (
            <NoRuns narrowed={Object.values(query).some(Boolean)} />
          ) : (
            <>
              <ol class="ruled-list" aria-label="Runs">
                {items.map((run) => (
                  <Row key={run.id} run={cleaned(run)} />
                ))}
              </ol>
              <Pager next={next} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}
