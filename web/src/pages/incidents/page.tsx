import './incidents.css';
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { IncidentRows } from '../../../../src/domain/views.ts';
import { useApi, useSession } from '../../api.ts';
import { CopyButton, Empty, Failure, Link, Loading } from '../../components/index.ts';
import { connected } from '../../live.ts';
import { useSignal } from '../../signal.ts';
import { Pager } from '../shared/paged.tsx';
import { Filters } from './filters.tsx';
import { onListKey } from './keys.ts';
import { searchOf, useQuery } from './query.ts';
import { Rows } from './rows.tsx';

const pageSize = '50';

function NoIncidents(): VNode {
  const webhook = `${location.origin}/webhook/alertmanager`;
  return (
    <Empty title="No incidents yet">
      <p>
        An incident opens when an alert arrives. Point an Alertmanager webhook receiver at this address, with{' '}
        <code>server.webhookToken</code> as its bearer token.
      </p>
      <pre>{webhook}</pre>
      <CopyButton text={webhook} label="Copy address" />
    </Empty>
  );
}

function NoMatch(): VNode {
  return (
    <Empty title="No incident matches">
      <p>Try fewer words or other filters.</p>
      <Link href="/" class="button">
        Clear search and filters
      </Link>
    </Empty>
  );
}

function count(total: number, filtered: boolean): string {
  const matches = total === 1 ? 'match' : 'matches';
  return `${total.toLocaleString('en')} ${filtered ? matches : 'in all'}`;
}

export function IncidentsPage(): VNode {
  const query = useQuery();
  const { clusters } = useSession();
  const path = `/ui/api/incidents${searchOf({ ...query, limit: pageSize })}`;
  const { data, error, loading, reload } = useApi<IncidentRows>(path, { live: true, keep: true });
  const live = useSignal(connected);
  const freshness = error ? 'Out of date' : 'Live';
  const filtered = searchOf({ ...query, cursor: '' }) !== '';

  useLayoutEffect(() => {
    addEventListener('keydown', onListKey);
    return () => removeEventListener('keydown', onListKey);
  }, []);

  function content(): VNode | null {
    if (!data || (loading && data.items.length === 0)) return loading ? <Loading /> : null;
    if (data.items.length === 0) return searchOf(query) ? <NoMatch /> : <NoIncidents />;
    return (
      <div class="stack" aria-busy={loading}>
        <Rows rows={data.items} showCluster={clusters.length > 1} />
        <div class="incident-foot">
          <p class="incident-keys muted">
            <kbd>j</kbd> <kbd>k</kbd> move <kbd>Enter</kbd> open <kbd>/</kbd> search
          </p>
          <Pager next={data.next} />
        </div>
      </div>
    );
  }

  return (
    <div class="stack">
      <div class="page-head">
        <h1>Incidents</h1>
        <p class="muted" role="status">
          {data && count(data.total, filtered)}
        </p>
        <p class="incident-live muted" data-live={live && !error}>
          {live ? freshness : 'Reconnecting…'}
        </p>
      </div>
      <Filters query={query} />
      {error && <Failure error={error} retry={reload} stale={data !== undefined} />}
      {content()}
    </div>
  );
}
