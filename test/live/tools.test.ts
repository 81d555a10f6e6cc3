// lane: side
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { condaTool, pythonTool } from './testing/tools.ts';

beforeEach(() => void vi.stubEnv('LOOKOUT_TOOLS_DIR', temporaryFolder()));
afterEach(() => void vi.unstubAllEnvs());

test('installs once for two callers, and again after an install that was cut short', async () => {
  const six = () => pythonTool(['six==1.16.0']);
  const [bin, same] = await Promise.all([six(), six()]);
  expect(same).toBe(bin);
  const leftover = join(bin, 'leftover');
  writeFileSync(leftover, '');
  await six();
  expect(existsSync(leftover)).toBe(true);

  rmSync(join(bin, '../.whole'));
  await six();
  expect(existsSync(leftover)).toBe(false);
  expect(String(execFileSync(join(bin, 'python'), ['-c', 'import six; print(six.__version__)']))).toBe('1.16.0\n');
});

test('says what it could not install', async () => {
  vi.stubEnv('PATH', `${process.env.LOOKOUT_TOOLS_DIR}:${process.env.PATH}`);
  const failing = '#!/bin/sh\necho the channel is down >&2; exit 1\n';
  writeFileSync(join(process.env.LOOKOUT_TOOLS_DIR, 'micromamba'), failing, { mode: 0o755 });
  await expect(condaTool(['nodejs=24'])).rejects.toThrow(/Could not install nodejs=24.*\nthe channel is down/s);
});
