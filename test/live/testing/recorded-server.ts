import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { temporaryFolder } from '../../../src/store/testing/temporary.ts';
import { cliPath } from './lookout.ts';

export const scenario = resolve('scenarios/liveness-path-changed');
export const webhookToken = randomUUID();

/** The built server on a recorded cluster, with one channel, until the test ends. */
export async function serveRecording(channel, database = 'sqlite:lookout.db') {
  const folder = temporaryFolder();
  const config = {
    server: { listen: '127.0.0.1:0', webhookToken },
    storage: { url: database },
    telemetry: { auditLog: 'audit.log' },
    notify: [channel],
  };
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify(config));
  const args = [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', join(scenario, 'recording.json.gz')];
  const child = spawn(process.execPath, args, { cwd: folder, env: { HOME: folder } });
  const closed = once(child, 'close');
  onTestFinished(async () => void (child.kill('SIGKILL') && (await closed)));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const url = await vi.waitFor(() => /Listening on ([^"]+)/.exec(log)?.[1] ?? expect.fail(log), { timeout: 60_000 });
  return { url, audit: () => readFileSync(join(folder, 'audit.log'), 'utf8').split('\n') };
}
