import { pathWith } from '../../router.ts';
import './sweeps.css';
import type { VNode } from 'preact';
import type { SweepSummary } from '../../../../src/domain/sweeps.ts';
import { useApi } from '../../api.ts';
import { Badge, Empty, Link } from '../../components/index.ts';
import { Loaded } from '../shared/loaded.tsx';
import { hereWith, type Page, Pager, useParam } from '../shared/paged.tsx';
import { dateOf, Sweep } from './sweep.tsx';

function Row({ sweep, shown }: { sweep: SweepSummary; shown: boolean }): VNode {
  const { id, at, cluster, namespace, status, silent } = sweep;
  return (
    <li>
      <Link href={hereWith({ id })} class="sweep-row" aria-current={shown ? 'true' : undefined}>
        <span class="sweep-row-head">
          <time dateTime={at}>{dateOf(at)}</time>
          {(status === 'degraded' || status === 'inconclusive') && <Badge tone="warning">{status}</Badge>}
          {status === 'healthy' && <Badge tone="ok">healthy</Badge>}
        </span>
        <span class="meta-line">
          <span class={sweep.new > 0 ? 'sweep-fresh' : undefined}>{sweep.new} new</span>
          <span>{sweep.open} open</span>
          <span>{sweep.resolved} resolved</span>
        </span>
        <span class="meta-line">
          {[cluster, namespace ?? 'all namespaces', silent && 'not sent'].filter(Boolean).join(' · ')}
        </span>
      </Link>
    </li>
  );
}

function NoSweeps(): VNode {
  return (
    <Empty title="No sweeps yet">
      <p>A sweep looks at everything, with no alert to go on. For one every morning, add this to the configuration:</p>
      <pre>{'sweep: { schedule: "0 7 * * *" }'}</pre>
    </Empty>
  );
}

function Sweeps({ items, next }: Page<SweepSummary>): VNode {
  const id = useParam('id') || items[0]?.id;
  if (!id) return <NoSweeps />;
  return (
    <div class="sweep-layout">
      <div class="stack sweep-past">
        <ol class="ruled-list" aria-label="Past sweeps">
          {items.map((sweep) => (
            <Row key={sweep.id} sweep={sweep} shown={sweep.id === id} />
          ))}
        </ol>
        <Pager next={next} />
      </div>
      <Sweep key={id} id={id} />
    </div>
  );
}

export function SweepsPage(): VNode {
  const path = pathWith('/api/v1/sweeps', { cursor: useParam('cursor'), limit: '10' });
  const sweeps = useApi<Page<SweepSummary>>(path, { live: true, keep: true });
  return (
    <div class="stack">
      <div class="page-head">
        <h1>Sweeps</h1>
        <p class="muted">What changed since the last look at everything</p>
      </div>
      <Loaded from={sweeps}>{(page) => <Sweeps {...page} />}</Loaded>
    </div>
  );
}
