import type { VNode } from 'preact';
import { stateWords } from '../../../../src/domain/proposal-words.ts';
import type { Proposal, ProposalPage } from '../../../../src/domain/proposals.ts';
import { send, useApi, useSession } from '../../api.ts';
import { Card, Empty, Link } from '../../components/index.ts';
import { navigate, pathWith } from '../../router.ts';
import { Figures } from '../shared/figures.tsx';
import { ClusterField, Field, TextForm } from '../shared/form.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { Filter, Pager, useParam } from '../shared/paged.tsx';
import { Rows } from './rows.tsx';

async function request({ text, cluster, repository, namespace }: Record<string, string>): Promise<void> {
  const order = { request: text, cluster, repository: repository || undefined, namespace: namespace || undefined };
  navigate(`/proposals/${(await send<Proposal>('POST', '/api/v1/proposals', order)).id}`);
}

function Request(): VNode {
  const example = 'Add a namespace for the payments team';
  return (
    <Card>
      <TextForm label="Request a change" placeholder={example} longest={2000} verb="Draft it" submit={request}>
        <ClusterField />
        <Field name="repository" label="Repository (optional)" example="gitops" />
        <Field name="namespace" label="Namespace (optional)" example="shop" />
      </TextForm>
    </Card>
  );
}

function Shadow({ shadow }: { shadow: ProposalPage['shadow'] }): VNode | null {
  if (!shadow || Object.values(shadow).every((number) => number === 0)) return null;
  const { same, different, nothing, pending } = shadow;
  return (
    <Card title="Shadow mode: what people did">
      <Figures of={{ 'The same': same, 'Another change': different, Nothing: nothing, 'Not yet known': pending }} />
    </Card>
  );
}

function NoProposals({ narrowed }: { narrowed: boolean }): VNode {
  return narrowed ? (
    <Empty title="No proposal matches">
      <Link href="/proposals">Show all proposals</Link>
    </Empty>
  ) : (
    <Empty title="No proposals yet">
      <p>
        Lookout drafts a fix for an incident whose cause is in a repository that has <code>writable</code> paths.
      </p>
    </Empty>
  );
}

export function ProposalsPage(): VNode {
  const { can, hasModel } = useSession();
  const query = { state: useParam('state'), cursor: useParam('cursor') };
  const page = useApi<ProposalPage>(pathWith('/api/v1/proposals', { ...query, limit: '20' }), { live: true });
  return (
    <div class="stack">
      <div class="page-head proposal-list-head">
        <h1>Proposals</h1>
        <p class="muted">Changes to Git, for a person to merge</p>
        <Filter name="state" options={stateWords} />
      </div>
      {can.includes('ask') && hasModel && <Request />}
      <Loaded from={page}>
        {({ items, next, shadow }) => (
          <>
            <Shadow shadow={shadow} />
            {items.length > 0 ? <Rows items={items} /> : <NoProposals narrowed={Object.values(query).some(Boolean)} />}
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </div>
  );
}
