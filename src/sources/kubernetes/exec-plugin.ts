import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { isatty } from 'node:tty';
import { clip, sentence } from '../../domain/text.ts';
import type { Credential } from './credentials.ts';
import { Failure, quotable } from './failures.ts';
import { fieldsOf, textOf } from './kubeconfig.ts';
import { type ExecPlugin, isKeyPair } from './profile.ts';

interface Limits {
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

const maxOutput = 2 ** 20;
/** A person at a terminal may have to log in through a browser. */
const interactiveTimeoutMs = 180_000;

/** Runs a kubeconfig's credential plugin once, without a shell. */
export async function runExecPlugin(plugin: ExecPlugin, limits: Limits): Promise<Credential> {
  const interactive = plugin.interactiveMode !== 'Never' && isatty(0) && isatty(2);
  if (plugin.interactiveMode === 'Always' && !interactive) {
    throw failed(plugin, 'needs a terminal', 'Run Lookout in one, or use credentials that need no prompt.');
  }
  const status = statusOf(await run(plugin, interactive, limits));
  const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(textOf);
  if (!token && !cert) throw failed(plugin, 'printed no ExecCredential with a token or a certificate');
  if (cert && !(key && isKeyPair(cert, key))) throw failed(plugin, 'printed a certificate without a key that fits');
  const expires = Date.parse(textOf(status.expirationTimestamp) ?? '');
  return { authorization: token && `Bearer ${token.trim()}`, cert, key, expires: expires || undefined };
}

function statusOf(output: string): Record<string, unknown> {
  try {
    return fieldsOf(fieldsOf(JSON.parse(output.trim())).status);
  } catch {
    return {};
  }
}

function run(plugin: ExecPlugin, interactive: boolean, { env, timeoutMs, signal }: Limits): Promise<string> {
  const info = {
    apiVersion: plugin.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive, cluster: plugin.cluster },
  };
  const limit = interactive ? interactiveTimeoutMs : timeoutMs;
  return new Promise((resolve, reject) => {
    const child = spawn(plugin.command, plugin.args, {
      env: { ...env, ...plugin.env, KUBERNETES_EXEC_INFO: JSON.stringify(info) },
      stdio: interactive ? ['inherit', 'pipe', 'inherit'] : ['ignore', 'pipe', 'pipe'],
      signal,
    });
    let [output, complaints] = ['', ''];
    const timer = setTimeout(() => stop(failed(plugin, `did not finish within ${limit / 1000} s`)), limit);
    function stop(failure: Failure): void {
      clearTimeout(timer);
      child.kill('SIGKILL');
      // The plugin's own children may still hold the pipes open.
      child.stdout?.destroy();
      child.stderr?.destroy();
      reject(failure);
    }
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > maxOutput) stop(failed(plugin, 'printed more than 1 MiB'));
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      complaints = (complaints + text).slice(-8192);
    });
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const hint = sentence(clip(plugin.installHint ?? 'Install it, or correct "command" in the kubeconfig'));
      stop(code === 'ENOENT' ? failed(plugin, 'was not found', hint) : failed(plugin, `could not run (${code})`));
    });
    child.on('close', (code, killedBy) => {
      clearTimeout(timer);
      if (code === 0) return resolve(output);
      const said = quotable(complaints.trim().split('\n').at(-1) ?? '');
      reject(failed(plugin, `ended with ${killedBy ?? `exit code ${code}`}${said && ` (${said})`}`));
    });
  });
}

function failed(plugin: ExecPlugin, what: string, hint = 'Log in again, and check that kubectl works.'): Failure {
  return new Failure('credentials', `the credential plugin "${basename(plugin.command)}" ${what}`, hint);
}
