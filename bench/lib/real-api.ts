// An etcd and a kube-apiserver on loopback, with no scheduler or controller. A stand-in for the kubelets serves logs.
import { type ChildProcess, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtInKinds } from '../../src/domain/kinds.ts';
import { resourcePath } from '../../src/sources/kubernetes/paths.ts';
import { containerLog, estateOf, type Manifest } from './estate.ts';
import { type BenchCluster, listen, writeKubeconfig } from './servers.ts';

type Call = (method: string, path: string, body?: object) => Promise<string>;

const writers = 16;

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

/** The server gives each object its uid, and takes most kinds' status only in a second request. */
async function create(call: Call, group: Manifest[]): Promise<void> {
  const uids = new Map<string | undefined, string>();
  for (const object of group) {
    const { uid, namespace = '', name, ownerReferences } = object.metadata;
    for (const owner of (ownerReferences ?? []) as { uid?: string }[]) owner.uid = uids.get(owner.uid);
    const kind = builtInKinds.find((each) => each.kind === object.kind);
    if (!kind) throw new Error(`${object.kind} is not a built-in kind.`);
    const made = JSON.parse(await call('POST', `${resourcePath(kind, namespace)}?fieldManager=controller`, object));
    uids.set(uid, made.metadata.uid);
    const path = `${resourcePath(kind, namespace, name)}/status?fieldManager=status`;
    if (object.status) await call('PUT', path, { ...made, status: object.status });
  }
}

async function fill(call: Call, [first = [], ...groups]: Manifest[][]): Promise<void> {
  await create(call, first);
  const queue = groups.values();
  const write = async (): Promise<void> => {
    for (const group of queue) await create(call, group);
  };
  await Promise.all(Array.from({ length: writers }, write));
}

export async function startRealApi(directory: string, podCount: number): Promise<BenchCluster> {
  const file = (name: string): string => join(directory, name);
  const [client, peer, port = 0] = await freePorts(3);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(file('sa.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(file('tokens.csv'), `${token},bench,bench,system:masters\n`);

  const children: ChildProcess[] = [];
  const kubelet = createServer((_request, response) => response.end(containerLog));
  function run(name: string, flags: Record<string, string | number | boolean>): void {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    children.push(spawn(binary(name), args, { stdio: ['ignore', 'ignore', openSync(file(`${name}.log`), 'w')] }));
  }
  async function stop(): Promise<void> {
    kubelet.close().closeAllConnections();
    const alive = children.filter((child) => child.kill('SIGKILL'));
    await Promise.all(alive.map((child) => once(child, 'exit')));
  }

  try {
    const [etcd, peers] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`];
    run('etcd', {
      'data-dir': file('etcd'),
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peers,
      'initial-advertise-peer-urls': peers,
      'initial-cluster': `default=${peers}`,
      'unsafe-no-fsync': true,
    });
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
    });
    const certificate = file('apiserver.crt');
    const call = caller(port, token, certificate);
    await untilReady(call);
    kubelet.setSecureContext({ cert: readFileSync(certificate), key: readFileSync(file('apiserver.key')) });
    await fill(call, estateOf(podCount, await listen(kubelet)));
    const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': certificate };
    return { kubeconfig: writeKubeconfig(file('real.kubeconfig'), cluster, { token }), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
