import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { renderText } from '../src/channels/render/text.ts';
import { loadConfig } from '../src/cli/config/load.ts';
import { openCluster } from '../src/cli/wiring.ts';
import { briefOf } from '../src/engines/brief.ts';
import { Gate } from '../src/evidence/gate.ts';
import { digestOf } from '../src/incidents/conclude.ts';
import { investigate } from '../src/incidents/investigate.ts';
import { recallFor, withRecall } from '../src/incidents/recalled.ts';
import { replay } from '../src/sources/files/recording.ts';
import { remember, remembered } from '../src/store/testing/memory-contract.ts';
import { temporaryFolder, temporaryStore } from '../src/store/testing/temporary.ts';

async function command(folder) {
  const flags = { config: join(folder, 'lookout.yaml'), from: ['scenarios/oom-limit-lowered/recording.json.gz'] };
  writeFileSync(flags.config, '{}');
  const { cluster, request } = await openCluster(await loadConfig(flags.config, {}), flags);
  const done = await investigate(request, { cluster, record: true }).finally(cluster.close);
  return { ...done, cluster, request };
}

it('a command says what was seen before, while a server has the database', async () => {
  const { store, path } = await temporaryStore();
  const { report: first } = await command(dirname(path));
  const learnt = {
    count: 3,
    lastSeen: new Date(Date.parse(first.at) - 12 * 86_400_000).toISOString(),
    recovery: 'Recovered 40 s after the limit went 64Mi -> 256Mi',
    fixes: [{ summary: 'replicas: 1 -> 3', worked: 0, failed: 1 }],
  };
  await remember(store, remembered(first.findings[0].fingerprint, learnt));
  const { report, recording, request } = await command(dirname(path));
  const said = '3 times, last 12 days ago. Recovered 40 s after the limit went 64Mi -> 256Mi.';
  expect(renderText(report)).toContain(`Seen before  ${said}\n             Did not help: replicas: 1 -> 3\n`);
  expect(briefOf(report).text).toContain(`| precedent: ${said}`);
  expect(briefOf(first).text).not.toContain('From memory');
  expect(digestOf(report)).toBe(digestOf(first));
  expect((await investigate(request, { cluster: replay(recording) })).report.recalled).toEqual(report.recalled);
});

it('a command creates no database, and a broken one is only a gap', async () => {
  const folder = temporaryFolder();
  const { report: without, cluster } = await command(folder);
  expect(existsSync(join(folder, 'lookout.db'))).toBe(false);
  writeFileSync(join(folder, 'lookout.db'), 'not a database '.repeat(100));
  const { report } = await command(folder);
  expect(report.status).toBe('concluded');
  expect(report.gaps).toEqual([
    ...without.gaps,
    { source: 'memory', reason: expect.stringContaining('not a database') },
  ]);

  const recall = vi.fn();
  await recallFor(new Gate({ cluster: withRecall(cluster, recall) }), { ...report, status: 'healthy' }, []);
  expect(recall).not.toHaveBeenCalled();
});
