import type { ReadContext } from '../../domain/ports.ts';
import { present, type Read } from '../../domain/reads.ts';
import { clip } from '../../domain/text.ts';
import type { Client } from './client.ts';
import { textOf } from './kubeconfig.ts';
import { notKubernetes, type Permission, readJson } from './replies.ts';

const permission: Permission = { verb: 'get', resource: '/version', namespace: '' };

export async function readVersion(client: Client, context: ReadContext): Promise<Read<string>> {
  const read = readJson(await client.get({ path: '/version' }, context), permission);
  if (read.state !== 'present') return read;
  const version = textOf(read.value.gitVersion);
  return version ? present(clip(version, 80)) : notKubernetes(permission);
}
