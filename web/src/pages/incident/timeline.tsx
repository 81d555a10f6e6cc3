import type { JSX } from 'preact';
import type { Alert } from '../../../../src/domain/alerts.ts';
import { count } from '../../../../src/domain/text.ts';
import type { Moment } from '../../../../src/domain/views.ts';
import { Badge } from '../../components/index.ts';
import { Dotted, Part, useFew } from './parts.tsx';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZoneName: 'short' });

export function clockOf(ms: number): string {
  return Number.isNaN(ms) ? '' : clock.format(ms);
}

function dayOf(moment: Moment | undefined): string {
  const ms = Date.parse(moment?.at ?? '');
  return Number.isNaN(ms) ? '' : day.format(ms);
}

export function Timeline({ moments }: { moments: Moment[] }): JSX.Element {
  const [latest, toggle] = useFew(moments.toReversed(), 8);
  const shown = moments.filter((moment) => moment.blamed || latest.includes(moment));
  return (
    <Part title="Timeline" class="rp-panel in-moments">
      {toggle}
      <ol class="in-timeline">
        {shown.map((moment, at) => (
          <li key={at} data-type={moment.type} data-blamed={moment.blamed}>
            <time dateTime={moment.at} title={moment.at}>
              {clockOf(Date.parse(moment.at))}
              {dayOf(moment) !== dayOf(shown[at - 1]) && <small>{dayOf(moment)}</small>}
            </time>
            <span>
              <Dotted text={moment.text} /> {moment.blamed && <span class="in-blamed">Trigger</span>}
            </span>
          </li>
        ))}
      </ol>
    </Part>
  );
}

export function Alerts({ alerts, total }: { alerts: Alert[]; total: number }): JSX.Element | null {
  const [shown, toggle] = useFew(alerts, 3);
  if (alerts.length === 0) return null;
  return (
    <Part title={total > alerts.length ? `${alerts.length} of ${count(total, 'alert')}` : 'Alerts'} class="rp-panel">
      <div>
        {shown.map(({ fingerprint, status, labels, annotations }) => (
          <details key={fingerprint} class="rp-folded">
            <summary>
              <Badge tone={status === 'firing' ? 'critical' : 'ok'}>{status}</Badge>
              <span class="rp-folded-title">
                <Dotted text={labels.alertname ?? 'Unnamed'} />
                <span class="rp-quiet rp-line">{annotations.description ?? annotations.summary}</span>
              </span>
            </summary>
            <ul class="in-labels" aria-label="Labels">
              {Object.entries(labels).map(([name, value]) => (
                <li key={name}>
                  <code>{`${name}=${value}`}</code>
                </li>
              ))}
            </ul>
          </details>
        ))}
      </div>
      {toggle}
    </Part>
  );
}
