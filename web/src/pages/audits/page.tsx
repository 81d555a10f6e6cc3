import type { VNode } from 'preact';
import type { AuditSummary } from '../../../../src/domain/audits.ts';
import type { Report } from '../../../../src/domain/report.ts';
import { listOf } from '../../../../src/domain/text.ts';
import { useApi } from '../../api.ts';
import { Badge, Empty, Link } from '../../components/index.ts';
import { pathWith } from '../../router.ts';
import { Loaded } from '../shared/loaded.tsx';
import { type Page, Pager, useParam } from '../shared/paged.tsx';
import { dateOf } from '../sweeps/sweep.tsx';
import { AuditReport } from './report.tsx';

function Row({ audit }: { audit: AuditSummary }): VNode {
  const { id, at, clusters, namespace, status } = audit;
  return (
    <li>
      <Link href={`/audits/${id}`}>
        <span>
          <strong>
            <time dateTime={at}>{dateOf(at)}</time>
          </strong>{' '}
          {(status === 'degraded' || status === 'inconclusive') && <Badge tone="warning">{status}</Badge>}
          {status === 'healthy' && <Badge tone="ok">healthy</Badge>}
        </span>
        <span>{`${audit.new} new · ${audit.open} still open · ${audit.resolved} resolved · ${audit.excepted} excepted`}</span>
        <span class="meta-line">{`${listOf(clusters, 3)} · ${namespace ?? 'all namespaces'}`}</span>
      </Link>
    </li>
  );
}

function NoAudits(): VNode {
  return (
    <Empty title="No audits yet">
      <p>
        Ask for one under <Link href="/tasks">Tasks</Link>. For one every Monday, add this to the configuration:
      </p>
      <pre>{'audit: { schedule: "0 6 * * 1" }'}</pre>
    </Empty>
  );
}

export function AuditsPage(): VNode {
  const path = pathWith('/api/v1/audits', { cursor: useParam('cursor'), limit: '20' });
  return (
    <div class="stack">
      <div class="page-head">
        <h1>Audits</h1>
        <p class="muted">Drift, upgrade blockers, risky settings and missing safeguards</p>
      </div>
      <Loaded from={useApi<Page<AuditSummary>>(path, { live: true })}>
        {({ items, next }) =>
          items.length === 0 ? (
            <NoAudits />
          ) : (
            <>
              <ol class="ruled-list" aria-label="Audits">
                {items.map((audit) => (
                  <Row key={audit.id} audit={audit} />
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

export function AuditPage({ id }: { id: string }): VNode {
  const report = useApi<Report>(`/api/v1/audits/${id}`);
  return (
    <div class="stack">
      <div class="page-head">
        <h1>Audit</h1>
        {report.data && <p class="muted">{dateOf(report.data.at)}</p>}
      </div>
      <Loaded from={report}>{(data) => <AuditReport report={data} id={id} />}</Loaded>
    </div>
  );
}
