import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { journalKinds } from '../../src/domain/needed-access.ts';
import { cliPath } from '../../test/live/testing/lookout.ts';
import type { Fleet } from './fleet-api.ts';
import { waitFor } from './storm-servers.ts';

export interface Idle {
  /** In units of 1,000,000 bytes. */
  rssMb: number;
  connections: number;
  watches: number;
  startRequests: number;
  requestsPerMinute: number;
}

/** The built server on the fleet's first clusters, left alone for `seconds` once it watches them all. Linux only. */
export async function measureIdle(directory: string, fleet: Fleet, size: number, seconds: number): Promise<Idle> {
  const cwd = mkdtempSync(join(directory, 'serve-'));
  const members = fleet.members.slice(0, size);
  const kubeconfig = fleet.kubeconfig(members);
  const clusters = members.map(({ name }) => ({ name, context: name, kubeconfig }));
  const server = { listen: '127.0.0.1:0', webhookToken: randomUUID(), apiToken: randomUUID() };
  writeFileSync(join(cwd, 'lookout.yaml'), JSON.stringify({ server, clusters }));
  const before = fleet.traffic.requests;
  const child = spawn(process.execPath, [cliPath(), 'serve', '--config', 'lookout.yaml'], { cwd });
  const closed = once(child, 'close');
  let log = '';
  child.stderr.on('data', (chunk: Buffer) => {
    log = (log + chunk).slice(-2000);
  });
  try {
    const watching = (): boolean => fleet.open.watches === size * journalKinds.length;
    await waitFor(() => watching() || child.exitCode !== null, 180);
    assert(watching(), `lookout serve does not watch every cluster: ${log}`);
    // The identity check may end after the watches have begun.
    for (let seen = 0; seen !== fleet.traffic.requests; await sleep(2000)) seen = fleet.traffic.requests;
    const started = fleet.traffic.requests;
    await sleep(seconds * 1000);
    return {
      rssMb: (Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6,
      connections: fleet.open.sockets.size,
      watches: fleet.open.watches,
      startRequests: started - before,
      requestsPerMinute: ((fleet.traffic.requests - started) * 60) / seconds,
    };
  } finally {
    child.kill();
    await closed;
    await waitFor(() => fleet.open.sockets.size === 0, 10);
  }
}
