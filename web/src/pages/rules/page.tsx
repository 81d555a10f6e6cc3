import { pathWith } from '../../router.ts';
import './rules.css';
import type { VNode } from 'preact';
import { count, duration } from '../../../../src/domain/text.ts';
import type { NoisyRule, NoisyRules } from '../../../../src/domain/views.ts';
import { useApi, useSession } from '../../api.ts';
import { Empty, Failure, Link, Time } from '../../components/index.ts';
import { cleaned } from '../incident/clean.ts';
import { Command } from '../incident/parts.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { Pager, useParam } from '../shared/paged.tsx';

const pageSize = 20;

function Fix({ finding: { title, explanation, remedy } }: { finding: NoisyRule['findings'][number] }): VNode {
  return (
    <div class="noisy-fix">
      <h3>{title}</h3>
      <p class="muted">{explanation}</p>
      <p>
        <strong>Fix:</strong> {remedy.summary}
      </p>
      {remedy.commands.map((command) => (
        <Command key={command} text={command} />
      ))}
    </div>
  );
}

function Rule({ rule, most }: { rule: NoisyRule; most: number }): VNode {
  const { alertname, cluster, times, firingMs, lastAt, findings } = rule;
  const several = useSession().clusters.length > 1;
  return (
    <li class="noisy-rule">
      <div class="noisy-numbers">
        <h2>{alertname}</h2>
        <div class="noisy-bar" aria-hidden="true">
          <span style={{ width: `${(100 * times) / most}%` }} />
        </div>
        <p>
          Fired <strong>{count(times, 'time')}</strong>, for {duration(firingMs)} in all
        </p>
        <p class="meta-line">
          {several && <span>{cluster}</span>}
          <span>
            Last <Time at={lastAt} />
          </span>
          <Link href={pathWith('/', { q: alertname, cluster: several ? cluster : '' })}>Its incidents</Link>
        </p>
      </div>
      <div class="stack">
        {findings.map((finding) => (
          <Fix key={finding.title} finding={finding} />
        ))}
        {findings.length === 0 && (
          <p class="muted">
            No fix is known yet. <code>lookout rules</code> replays the rule in Prometheus and tries milder settings.
          </p>
        )}
      </div>
    </li>
  );
}

function Rules({ items, gaps = [] }: NoisyRules): VNode {
  const asked = Number(useParam('cursor'));
  const start = asked > 0 && asked < items.length ? asked : 0;
  const end = start + pageSize;
  if (items.length === 0) {
    return (
      <Empty title="No rule is noisy">
        <p>A rule appears here once it has fired again and again. To review all your rules now:</p>
        <pre>lookout rules --prometheus http://prometheus:9090</pre>
      </Empty>
    );
  }
  const most = Math.max(...items.map(({ times }) => times));
  return (
    <>
      {gaps.length > 0 && (
        <Failure error={`Fixes may be missing. ${[...new Set(gaps.map(({ reason }) => reason))].join(' ')}`} />
      )}
      <ol class="ruled-list" aria-label="Noisy rules">
        {items.slice(start, end).map((rule) => (
          <Rule key={`${rule.cluster} ${rule.alertname}`} rule={rule} most={most} />
        ))}
      </ol>
      <Pager next={end < items.length ? String(end) : null} words={['Previous', 'Next']} />
    </>
  );
}

export function RulesPage(): VNode {
  const rules = useApi<NoisyRules>('/ui/api/rules');
  return (
    <div class="stack">
      <div class="page-head">
        <h1>Noisy rules</h1>
        <p class="muted">What fired again and again in the last week, and what would quiet it</p>
      </div>
      <Loaded from={rules}>{(data) => <Rules {...cleaned(data)} />}</Loaded>
    </div>
  );
}
