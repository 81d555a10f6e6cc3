import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeRef } from '../../../../src/domain/objects.ts';
import type { Proposal } from '../../../../src/domain/proposals.ts';
import type { Finding, Report } from '../../../../src/domain/report.ts';
import { send, useSession } from '../../api.ts';
import { Failure } from '../../components/index.ts';
import { navigate } from '../../router.ts';
import { cleaned } from '../incident/clean.ts';
import { FindingList } from '../incident/finding.tsx';
import { Part, useFew } from '../incident/parts.tsx';
import { ReportView } from '../incident/report-view.tsx';
import { useAction } from '../shared/action.ts';

function Propose({ audit, finding }: { audit: string; finding: Finding }): VNode {
  const { run, busy, error } = useAction();

  async function propose(): Promise<void> {
    const { id } = await send<Proposal>('POST', '/api/v1/proposals', { audit, fingerprint: finding.fingerprint });
    navigate(`/proposals/${id}`);
  }

  return (
    <div class="stack">
      <div class="button-row">
        <button type="button" class="button" aria-disabled={busy} onClick={() => void run(propose)}>
          {finding.clusters ? `Propose this fix for ${finding.object.cluster}` : 'Propose this fix'}
        </button>
      </div>
      {error && <Failure error={error} />}
    </div>
  );
}

function Lines({ title, lines }: { title: string; lines: string[] }): VNode | null {
  const [shown, toggle] = useFew(lines, 15);
  if (lines.length === 0) return null;
  return (
    <Part title={`${title} (${lines.length})`} class="rp-panel">
      <ul class="bare-list">
        {shown.map((line) => (
          <li key={line}>{cleaned(line)}</li>
        ))}
      </ul>
      {toggle}
    </Part>
  );
}

/** `id` is given for an audit that the server keeps, whose fixes can be proposed. */
export function AuditReport({ report, id }: { report: Report; id: string | undefined }): VNode {
  const mayAsk = useSession().can.includes('ask');
  const [findings, rest] = useMemo(
    () => [cleaned(report.findings), { ...report, findings: [], resolved: [] }],
    [report],
  );
  const having = (state?: string): Finding[] => findings.filter(({ sweep }) => sweep?.state === state);
  const action = (finding: Finding) => id && mayAsk && finding.remedy.edit && <Propose audit={id} finding={finding} />;
  const resolved = (report.resolved ?? []).map(({ title, object }) => `${title} (in ${object.cluster})`);
  const excepted = (report.audit?.excepted ?? []).map(
    ({ cause, object, until, reason }) =>
      `${cause} on ${describeRef(object)} in ${object.cluster}${until ? `, until ${until}` : ''}: ${reason}`,
  );
  return (
    <ReportView report={rest}>
      <FindingList title="New" findings={having('new')} action={action} />
      <FindingList title="Still open" findings={having('open')} action={action} />
      <FindingList title="Findings" findings={having()} action={action} />
      <Lines title="Resolved" lines={resolved} />
      <Lines title="Exceptions" lines={excepted} />
      <Lines title="Notes on exceptions" lines={report.audit?.notes ?? []} />
    </ReportView>
  );
}
