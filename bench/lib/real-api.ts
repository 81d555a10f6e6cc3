// A real control plane, filled with the benchmarks' estate. A stand-in for the kubelets serves logs.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { builtInKinds } from '../../src/domain/kinds.ts';
import { resourcePath } from '../../src/sources/kubernetes/paths.ts';
import { type Call, startControlPlane } from './control-plane.ts';
import { containerLog, estateOf, type Manifest } from './estate.ts';
import { type BenchCluster, listen, writeKubeconfig } from './servers.ts';

const writers = 16;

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
  const plane = await startControlPlane(directory);
  const kubelet = createServer((_request, response) => response.end(containerLog));
  function stop(): Promise<void> {
    kubelet.close().closeAllConnections();
    return plane.stop();
  }

  try {
    kubelet.setSecureContext({ cert: readFileSync(file('apiserver.crt')), key: readFileSync(file('apiserver.key')) });
    await fill(plane.call, estateOf(podCount, await listen(kubelet)));
    return { kubeconfig: writeKubeconfig(file('real.kubeconfig'), plane.cluster, { token: plane.token }), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
