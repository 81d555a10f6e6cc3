import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';

export interface BenchCluster {
  kubeconfig: string;
  stop(): Promise<void>;
}

/** Listens on a free loopback port, and yields it. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export function writeKubeconfig(file: string, cluster: object, user: object): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'bench',
    contexts: [{ name: 'bench', context: { cluster: 'bench', user: 'bench' } }],
    clusters: [{ name: 'bench', cluster }],
    users: [{ name: 'bench', user }],
  };
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}
