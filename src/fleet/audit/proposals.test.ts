import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { blocking, NOW } from '../../diagnose/testing/cluster.ts';
import { iso } from '../../domain/text.ts';
import { Gate } from '../../evidence/gate.ts';
import { createDrafter } from '../../incidents/drafter.ts';
import { createVerifier } from '../../incidents/verify/verifier.ts';
import { memoryWorktree } from '../../remedy/testing/worktree.ts';
import { bearer, testServer } from '../../server/testing/server.ts';
import { auditFixesFor, auditSigns, orderFromAudit } from './proposals.ts';
import { audited, clusterOf, plain, privileged } from './testing/audits.ts';

const { signal } = new AbortController();

async function drafted() {
  const items = privileged('api');
  const cluster = clusterOf('prod', [items]);
  const { apiVersion, kind, spec } = items[0];
  const files = {
    'shop/api.yaml': stringify({ apiVersion, kind, metadata: { name: 'api', namespace: 'shop' }, spec }),
  };
  const worktrees = [memoryWorktree({ commits: [{ files }], origins: [{ path: 'shop' }] })];
  const report = await audited([cluster]);
  const [finding] = report.findings;
  const drafter = createDrafter({ clusters: [cluster], worktrees, redact: [], model: { lacking: '' } });
  return { finding, ...(await drafter.draft(orderFromAudit(report, finding.fingerprint), signal)) };
}

test('a finding with a mechanical fix becomes a diff', async () => {
  const { patch } = await drafted();
  expect(patch.kind).toBe('set-field');
  expect(patch.diff.match(/^[-+] .*/gm).map((line) => line.replace(/ +/, ' '))).toEqual([
    '- privileged: true',
    '+ privileged: false',
  ]);
});

test('a merged fix is judged by a new audit', async () => {
  const { patch, finding } = await drafted();
  const { fingerprint, cause } = finding;
  const proposal = {
    cluster: 'prod',
    incident: null,
    fingerprint,
    cause,
    patch,
    merged: { at: iso(NOW), commit: 'c' },
  };
  async function verdict(source, effects = patch.effects) {
    const clusters = [{ ...source, live: true }];
    const options = { clusters, store: {}, redact: [], arrivalMs: 0, settleMs: 0, audit: auditSigns({}, []) };
    const { state, reason } = await createVerifier(options)(
      { ...proposal, patch: { ...patch, effects } },
      {},
      NOW,
      signal,
    );
    return `${state}: ${reason}`;
  }
  const mended = privileged('api');
  mended[0].spec.template.spec.containers[0].securityContext.privileged = false;
  expect(await verdict(clusterOf('prod', [mended]))).toMatch(
    /^worked: .*a new audit finds this privileged-container gone/,
  );
  const beside = [{ ...patch.effects[0], fields: [{ path: 'spec.replicas', from: '2', to: '1' }] }];
  expect(await verdict(clusterOf('prod', [privileged('api')]), beside)).toMatch(
    /^did-not-help: .*audit still finds it/,
  );
  expect(await verdict(blocking('forbidden', 'DaemonSet')(clusterOf('prod', [mended])))).toMatch(/^unverified/);
});

test('an object is offered its own fixes only', async () => {
  const cluster = clusterOf('prod', [privileged('api'), plain('web')]);
  const fixes = (name) => {
    const request = { targets: [{ type: 'object', kind: 'deploy', name, namespace: 'shop' }], alerts: [] };
    return auditFixesFor(new Gate({ cluster }), request, { cluster, settings: {}, redact: [] });
  };
  expect(await fixes('api')).toMatchObject([{ finding: { cause: 'privileged-container' } }]);
  expect(await fixes('web')).toEqual([]);
});

test('the API lists audits, and proposes for a finding of one', async () => {
  const request = async ({ cluster, finding }) => ({ proposal: { id: `${cluster} ${finding.cause}` } });
  const { url, store, get } = await testServer({ proposals: { request } });
  const report = await audited([clusterOf('prod', [privileged('api')])], { checks: ['pod-security', 'hygiene'] });
  await store.transact((tx) => tx.audits.add({ id: 'a1' }, report, NOW));
  expect(await get('/api/v1/audits')).toEqual({ status: 200, items: [{ id: 'a1' }], next: null });
  expect((await get('/api/v1/audits/a1')).findings).toEqual(report.findings);
  expect((await get('/api/v1/audits/a2')).status).toBe(404);
  expect((await get('/api/v1/audits', 'wrong')).status).toBe(401);
  async function propose(body) {
    const sent = { method: 'POST', headers: bearer('api'), body: JSON.stringify(body) };
    const response = await fetch(`${url}/api/v1/proposals`, sent);
    return (await response.json()).id ?? response.status;
  }
  const of = (id) => report.findings.find(({ cause }) => cause === id).fingerprint;
  expect(await propose({ audit: 'a1', fingerprint: of('privileged-container') })).toBe('prod privileged-container');
  expect(await propose({ audit: 'a1', fingerprint: of('missing-requests') })).toBe(422);
  expect(await propose({ audit: 'a1', fingerprint: 'none' })).toBe(404);
  expect(await propose({ audit: 'a1' })).toBe(400);
});
