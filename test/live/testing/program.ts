import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from './lab.ts';

export interface Program {
  url: string;
  stop(): Promise<void>;
}

/** No price list, update check or telemetry is fetched or sent. */
export const offline = {
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True',
  LITELLM_LOCAL_BLOG_POSTS: 'True',
  LITELLM_LOCAL_AUTOROUTER_PRESETS: 'True',
  LITELLM_LOCAL_POLICY_TEMPLATES: 'True',
  LITELLM_TELEMETRY: 'False',
  HF_HUB_OFFLINE: '1',
  DO_NOT_TRACK: '1',
};

/** Starts a server with only this environment, so that it finds no credentials, and waits until `ready` answers. */
export async function startProgram(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  ready: string,
): Promise<Program> {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env } });
  const closed = once(child, 'close');
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => {
      log = (log + chunk).slice(-4000);
    });
  }
  async function stop(): Promise<void> {
    // A server that is asked to stop also ends the processes that it started.
    child.kill('SIGTERM');
    const force = setTimeout(() => child.kill('SIGKILL'), 20_000);
    await closed;
    clearTimeout(force);
  }
  const ended = (): boolean => child.exitCode !== null || child.signalCode !== null;
  await until(command, async () => ended() || (await fetch(ready)).ok, 600).catch(stop);
  if (ended()) throw new Error(`${command} did not start:\n${log}`);
  return { url: new URL(ready).origin, stop };
}
