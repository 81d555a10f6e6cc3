import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Incident } from '../../../../src/domain/incidents.ts';
import { count, duration } from '../../../../src/domain/text.ts';
import type { IncidentView } from '../../../../src/domain/views.ts';
import { useApi, useSession } from '../../api.ts';
import { Badge, Empty, Failure, Link, Loading, Time } from '../../components/index.ts';
import { useTitle } from '../../router.ts';
import { IncidentProposals } from '../proposals/rows.tsx';
import { cleaned } from './clean.ts';
import { Metric } from './metric.tsx';
import { ReportView } from './report-view.tsx';
import { Alerts, Timeline } from './timeline.tsx';
import { Verdict } from './verdict.tsx';
import './incident.css';

/** A sweep's incident ends as soon as it has run, which says nothing of what it found. */
function isSweep({ report }: Incident): boolean {
  return report?.resolved !== undefined;
}

function Head({ view: { incident, links } }: { view: IncidentView }): JSX.Element {
  const { state, subject, cluster, openedAt, alertCount, episodes } = incident;
  const outside = links.filter(({ url }) => /^https?:\/\//i.test(url) && url !== location.href);
  return (
    <header class="in-head">
      <h1>{subject}</h1>
      {!isSweep(incident) && <Badge tone={state === 'resolved' ? 'ok' : 'neutral'}>{state}</Badge>}
      <p class="muted">
        {cluster && `${cluster} · `}opened <Time at={openedAt} /> · {count(alertCount, 'alert')}
        {episodes > 1 && ` · fired ${episodes} times`}
      </p>
      <div class="in-links">
        {outside.map(({ text, url }) => (
          <a key={url} class="button small" href={url} target="_blank" rel="noreferrer">
            {text} <span aria-hidden="true">↗</span>
          </a>
        ))}
        {!isSweep(incident) && (
          <a class="button small" href={`/api/v1/incidents/${encodeURIComponent(incident.id)}/postmortem`} download>
            {state === 'open' ? 'Draft postmortem' : 'Postmortem'}
          </a>
        )}
      </div>
    </header>
  );
}

function Notices({ incident: { mergedInto, resolvedAt, openedAt, recovery } }: { incident: Incident }): JSX.Element {
  return (
    <div class="in-notices" role="status">
      {mergedInto && (
        <p class="rp-notice" data-tone="info">
          This has the same cause as <Link href={`/incidents/${encodeURIComponent(mergedInto)}`}>another incident</Link>
          , and was merged into it. What follows is that incident's.
        </p>
      )}
      {resolvedAt && (
        <p class="rp-notice" data-tone="ok">
          <strong>
            Resolved <Time at={resolvedAt} />, after {duration(Date.parse(resolvedAt) - Date.parse(openedAt))}.
          </strong>{' '}
          {recovery}
        </p>
      )}
    </div>
  );
}

function NoReport({ incident }: { incident: Incident }): JSX.Element {
  if (incident.state === 'resolved') return <Empty title="No report">It ended before it was investigated.</Empty>;
  return (
    <Empty title="No report yet">
      An alert that is not critical waits a little first, in case it ends by itself. The report will appear here.
    </Empty>
  );
}

function Unknown(): JSX.Element {
  return (
    <>
      <h1 class="visually-hidden">Incident</h1>
      <Empty title="No such incident">
        The address may be cut short, or the incident may be older than this server keeps.{' '}
        <Link href="/">See all incidents</Link>
      </Empty>
    </>
  );
}

export function IncidentPage({ id }: { id: string }): JSX.Element {
  const path = `/ui/api/incidents/${encodeURIComponent(id)}`;
  const { data, error, reload } = useApi<IncidentView>(path, { live: true });
  const view = useMemo(() => data && cleaned(data), [data]);
  const { can } = useSession();
  useTitle(view?.incident.report?.findings[0]?.title ?? view?.incident.subject);
  if (error?.status === 404) return <Unknown />;
  if (!view) return error ? <Failure error={error} retry={reload} /> : <Loading />;

  const { incident, timeline } = view;
  const { report } = incident;
  const lead = report?.findings[0];
  const signals = !isSweep(incident) && (
    <div class="in-signals">
      <Metric path={path} version={incident.updatedAt} moments={timeline} />
      <Timeline moments={timeline} />
      <Alerts alerts={incident.alerts} total={incident.alertCount} />
    </div>
  );
  return (
    <div class="rp">
      {error && <Failure error={error} retry={reload} stale />}
      <div>
        <Head view={view} />
        {!isSweep(incident) && <Notices incident={incident} />}
      </div>
      {!isSweep(incident) && <IncidentProposals incident={incident.mergedInto ?? incident.id} />}
      {report ? (
        <ReportView
          report={report}
          actions={
            lead &&
            can.includes('curate') && (
              <Verdict key={lead.fingerprint} path={path} standing={view.standing} onGiven={reload} />
            )
          }
        >
          {signals}
        </ReportView>
      ) : (
        <>
          <NoReport incident={incident} />
          {signals}
        </>
      )}
    </div>
  );
}
