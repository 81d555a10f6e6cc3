import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { IncidentRow } from '../../../../src/domain/views.ts';
import { Badge, Link, Time } from '../../components/index.ts';
import { roughly } from '../../components/time.tsx';

/** The row that was last followed. Coming back, the reader goes on from it. */
let followed: string | null = null;

function diagnosis({ status, cause, state }: IncidentRow): string {
  if (status === null) return state === 'open' ? 'No report yet' : 'Not investigated';
  if (status === 'concluded') return cause ?? 'Concluded';
  if (status === 'degraded') return cause ? `${cause}, degraded` : 'Degraded';
  return status === 'healthy' ? 'Healthy' : 'Inconclusive';
}

function Row({ row, showCluster }: { row: IncidentRow; showCluster: boolean }): VNode {
  const { id, state, severity, headline, subject, cluster, alertCount, openedAt, resolvedAt } = row;
  const details = [
    headline && subject,
    showCluster && cluster,
    `${alertCount.toLocaleString('en')} ${alertCount === 1 ? 'alert' : 'alerts'}`,
  ];
  return (
    <li data-state={state}>
      <Link href={`/incidents/${encodeURIComponent(id)}`} class="incident-row">
        <span class="row-severity">
          <Badge tone={severity}>{severity}</Badge>
        </span>
        <span class="row-what">
          <span class="row-headline">{headline ?? subject}</span>
          <span class="row-details">{details.filter(Boolean).join(' · ')}</span>
        </span>
        <span class="row-cause" data-concluded={row.status === 'concluded'}>
          {diagnosis(row)}
        </span>
        <span class="row-state">
          {resolvedAt ? `Resolved in ${roughly(Date.parse(resolvedAt) - Date.parse(openedAt))}` : 'Open'}
        </span>
        <span class="row-opened">
          <Time at={openedAt} />
        </span>
      </Link>
    </li>
  );
}

export function Rows({ rows, showCluster }: { rows: IncidentRow[]; showCluster: boolean }): VNode {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const links = [...(list.current?.querySelectorAll('a') ?? [])];
    if (document.activeElement?.id === 'content') links.find(({ pathname }) => pathname === followed)?.focus();
    followed = null;
    return () => {
      followed = location.pathname;
    };
  }, []);
  return (
    <div class="incident-table">
      <div class="incident-columns" aria-hidden="true">
        <span>Severity</span>
        <span>Incident</span>
        <span>Diagnosis</span>
        <span>State</span>
        <span class="row-opened">Opened</span>
      </div>
      <ol aria-label="Incidents" ref={list}>
        {rows.map((row) => (
          <Row key={row.id} row={row} showCluster={showCluster} />
        ))}
      </ol>
    </div>
  );
}
