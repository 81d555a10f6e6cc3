import { expect, it } from 'vitest';
import { finding, openDesk } from '../testing/desk.ts';
import { firing } from '../testing/pipeline.ts';
import { recordOf } from './record.ts';

it('keeps the commit that one revision named, though Git was too slow for the next', async () => {
  const desk = await openDesk();
  const change = { at: '2026-01-01T09:00:00Z', revision: '2', fields: [] };
  const found = (severity, source = undefined) => ({
    findings: [finding('db', { severity, change: { ...change, source } })],
  });
  desk.found = () => found('warning', { commit: 'abc' });
  const [id] = await desk.send(firing());
  desk.found = () => found('critical');
  await desk.send(firing({ alertname: 'Slow' }));
  const { revisions, cause } = await recordOf(desk.store, id);
  expect([revisions.length, cause.finding.change.source]).toEqual([2, { commit: 'abc' }]);
});
