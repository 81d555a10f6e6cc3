import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { builtIn } from '../../../domain/kinds.ts';

export const context = { signal: new AbortController().signal, onCall() {} };

/** A folder with these files, removed after the test. */
export function folderOf(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'lookout-files-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

export const fileOf = (content) => join(folderOf({ input: content }), 'input');

export const pod = (name, metadata = {}, rest = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'shop', ...metadata },
  ...rest,
});

const typeOf = (kind) => ({ group: builtIn[kind]?.group ?? '', kind });
export const getQuery = (kind, namespace, name) => ({ type: 'get', ...typeOf(kind), namespace, name });
export const listQuery = (kind, namespace, more = {}) => ({ type: 'list', ...typeOf(kind), namespace, ...more });
export const logsQuery = (container, previous = false) => ({
  type: 'logs',
  namespace: 'shop',
  pod: 'a',
  container,
  previous,
});

/** A read in short: the names or lines, `absent`, or the obstacle. */
export async function ask(cluster, query) {
  const lines = [];
  const answers = {
    get: () => cluster.get(query, context),
    list: () => cluster.list(query, (item) => item.metadata.name, context),
    logs: () => cluster.logs(query, (line) => lines.push(line.text), context),
  };
  const read = await answers[query.type]();
  if (read.state !== 'present') return read.obstacle ?? read.state;
  return { get: read.value.metadata?.name, list: read.value, logs: lines }[query.type];
}
