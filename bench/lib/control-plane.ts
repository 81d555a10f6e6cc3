// An etcd and a kube-apiserver on loopback, with no scheduler or controller.
import { type ChildProcess, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from './servers.ts';

export type Call = (method: string, path: string, body?: object) => Promise<string>;
type Flags = Record<string, string | number | boolean>;

export interface ControlPlane {
  /** As a kubeconfig has it. */
  cluster: { server: string; 'certificate-authority': string };
  /** An administrator's. `call` uses it. */
  token: string;
  call: Call;
  /** Ends the API server alone. `restart` brings it back on the same port, with its objects. */
  halt(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createTcpServer());
  const ports = await Promise.all(servers.map(listen));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function binary(name: string): string {
  const path = join(process.env.LAB_DIR ?? '', 'sbin', name);
  if (existsSync(path)) return path;
  throw new Error(`This needs the lab's ${name}. Get it with: lab/lab up && eval "$(lab/lab env)"`);
}

function caller(port: number, token: string, certificate: string): Call {
  let agent: Agent | undefined;
  return async (method, path, body) => {
    agent ??= new Agent({ keepAlive: true, ca: readFileSync(certificate) });
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const sent = request({ host: '127.0.0.1', port, method, path, agent, headers }).end(body && JSON.stringify(body));
    const [response] = await once(sent, 'response');
    const answer = await text(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return answer;
  };
}

async function untilReady(call: Call): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await call('GET', '/readyz');
      return;
    } catch (error) {
      if (attempt === 240) throw error;
      await sleep(500);
    }
  }
}

async function kill(children: ChildProcess[]): Promise<void> {
  const alive = children.filter((child) => child.kill('SIGKILL'));
  await Promise.all(alive.map((child) => once(child, 'exit')));
}

/** `more` are further flags of the API server. */
export async function startControlPlane(directory: string, more: Flags = {}): Promise<ControlPlane> {
  const file = (name: string): string => join(directory, name);
  const [client, peer, port = 0] = await freePorts(3);
  const [etcd, peers] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`];
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(file('sa.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(file('tokens.csv'), `${token},bench,bench,system:masters\n`);
  const certificate = file('apiserver.crt');
  const call = caller(port, token, certificate);

  const children: ChildProcess[] = [];
  const stop = (): Promise<void> => kill(children);
  function run(name: string, flags: Flags): void {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    children.push(spawn(binary(name), args, { stdio: ['ignore', 'ignore', openSync(file(`${name}.log`), 'w')] }));
  }
  function restart(): Promise<void> {
    run('kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': directory,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.96.0.0/16',
      'token-auth-file': file('tokens.csv'),
      'authorization-mode': 'RBAC',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': file('sa.key'),
      'service-account-signing-key-file': file('sa.key'),
      'kubelet-preferred-address-types': 'InternalIP',
      'disable-admission-plugins': 'TaintNodesByCondition',
      ...more,
    });
    return untilReady(call);
  }

  try {
    run('etcd', {
      'data-dir': file('etcd'),
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peers,
      'initial-advertise-peer-urls': peers,
      'initial-cluster': `default=${peers}`,
      'unsafe-no-fsync': true,
    });
    await restart();
  } catch (error) {
    await stop();
    throw error;
  }
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': certificate };
  return { cluster, token, call, halt: () => kill(children.slice(1)), restart, stop };
}
