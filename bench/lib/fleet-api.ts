// Many small API servers in one process. Each has a port of its own, speaks TLS with HTTP/2 and HTTP/1.1 as the real
// one does, and holds every answer back. An answer is built once, so the servers take little of the machine.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { apiVersionOf } from '../../src/domain/kinds.ts';
import { resourcePath, reviewPaths } from '../../src/sources/kubernetes/paths.ts';
import { smallEstate } from './estate.ts';
import { discoveryAt, otherKinds } from './fleet-discovery.ts';
import { listen } from './servers.ts';
import { answersAbout, notFound } from './simulated-api.ts';

export interface Member {
  name: string;
  port: number;
  /** The one object to fix, as `namespace/Kind/name`. */
  broken: string;
}

/** Totals since the start, over all servers. */
export interface Traffic {
  requests: number;
  bytes: number;
  handshakes: number;
}

export interface Fleet {
  members: Member[];
  traffic: Traffic;
  open: { sockets: Set<Socket>; watches: number };
  /** Writes one with a context for each of them, and yields its path. */
  kubeconfig(members: readonly Member[]): string;
  stop(): void;
}

interface Answer {
  status: number;
  body: Buffer;
}

const latencyMs = 100;
const variantCount = 24;

function review(kind: keyof typeof reviewPaths, status: object): [string, string] {
  return [reviewPaths[kind], JSON.stringify({ kind, status })];
}

const common = new Map<string, string>([
  ['/api', discoveryAt('/api')],
  ['/apis', discoveryAt('/apis')],
  ['/version', '{"gitVersion":"v1.34.1"}'],
  review('SelfSubjectAccessReview', { allowed: false }),
  review('SelfSubjectRulesReview', { incomplete: false, resourceRules: [] }),
  ...otherKinds.map((kind): [string, string] => [
    resourcePath(kind, ''),
    JSON.stringify({ kind: `${kind.kind}List`, apiVersion: apiVersionOf(kind), metadata: {}, items: [] }),
  ]),
]);

function prepare(variant: number, replicas: number): { broken: string; answer(path: string): Answer } {
  const { objects, broken } = smallEstate(variant, replicas);
  const bodyOf = answersAbout(objects);
  const built = new Map<string, Answer>();
  function build(path: string): Answer {
    const body = common.get(path.replace(/\?.*/, '')) ?? bodyOf(path);
    return { status: body ? 200 : 404, body: Buffer.from(body ?? notFound) };
  }
  return { broken, answer: (path) => built.get(path) ?? (built.set(path, build(path)).get(path) as Answer) };
}

function certify(directory: string): { cert: Buffer; key: Buffer } {
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=bench -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `${request} -keyout key.pem -out cert.pem`.split(' '), { cwd: directory, stdio: 'ignore' });
  return { cert: readFileSync(join(directory, 'cert.pem')), key: readFileSync(join(directory, 'key.pem')) };
}

function writeContexts(file: string, members: readonly Member[], authority: Buffer): string {
  const trust = { 'certificate-authority-data': authority.toString('base64') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    contexts: members.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
    clusters: members.map(({ name, port }) => ({ name, cluster: { server: `https://127.0.0.1:${port}`, ...trust } })),
    users: members.map(({ name }) => ({ name, user: { token: randomUUID() } })),
  };
  writeFileSync(file, stringify(config, { lineWidth: 0 }), { mode: 0o600 });
  return file;
}

export async function startFleet(directory: string, size: number, replicas: number): Promise<Fleet> {
  const identity = certify(directory);
  const variants = Array.from({ length: variantCount }, (_, variant) => prepare(variant, replicas));
  const traffic: Traffic = { requests: 0, bytes: 0, handshakes: 0 };
  const open = { sockets: new Set<Socket>(), watches: 0 };

  /** Nothing changes, so it is silent until the time that was asked for is up. */
  function watch(path: string, response: Http2ServerResponse): void {
    const ending = setTimeout(() => response.end(), Number(/timeoutSeconds=(\d+)/.exec(path)?.[1]) * 1000);
    open.watches += 1;
    response.once('close', () => {
      clearTimeout(ending);
      open.watches -= 1;
    });
    response.writeHead(200, { 'content-type': 'application/json' }).write('\n');
  }

  function respond(answer: (path: string) => Answer, request: Http2ServerRequest, response: Http2ServerResponse): void {
    if (request.url.includes('watch=true')) return void watch(request.url, response);
    const { status, body } = answer(request.url);
    traffic.bytes += body.length;
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
  }

  const running = await Promise.all(
    Array.from({ length: size }, async (_, index) => {
      const { broken, answer } = variants[index % variantCount] as ReturnType<typeof prepare>;
      const server = createSecureServer({ ...identity, allowHTTP1: true }, (request, response) => {
        traffic.requests += 1;
        request.resume();
        setTimeout(respond, latencyMs, answer, request, response);
      });
      server.on('connection', (socket: Socket) => {
        traffic.handshakes += 1;
        open.sockets.add(socket.once('close', () => open.sockets.delete(socket)));
      });
      return { server, member: { name: `cluster-${index}`, port: await listen(server), broken } };
    }),
  );
  return {
    members: running.map(({ member }) => member),
    traffic,
    open,
    kubeconfig: (members) => writeContexts(join(directory, 'kubeconfig'), members, identity.cert),
    stop() {
      for (const { server } of running) server.close();
      for (const socket of open.sockets) socket.destroy();
    },
  };
}
