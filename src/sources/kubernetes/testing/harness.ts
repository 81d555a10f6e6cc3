import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connectCluster } from '../connect.ts';
import { startFakeApi } from './fake-api.ts';

/** A folder that lasts for one test. The result writes a file into it, and gives its path. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-kube-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  function write(name, content) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return path;
  }
  return Object.assign(write, { folder });
}

export function kubeconfigOf(cluster, user = {}, context = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'c', cluster }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'test', context: { cluster: 'c', user: 'u', ...context } }],
  };
}

export async function fakeApi(options) {
  const api = await startFakeApi(options);
  onTestFinished(() => api.close());
  return api;
}

export async function open(options) {
  const source = await connectCluster({ env: {}, ...options });
  onTestFinished(() => source.close());
  return source;
}

export function openWith(cluster, user, options) {
  return open({ kubeconfig: scratch()('config', kubeconfigOf(cluster, user)), ...options });
}

export function readContext(signal = new AbortController().signal) {
  const calls = [];
  return { signal, calls, onCall: (call) => calls.push(call) };
}

export const base64 = (text) => Buffer.from(text).toString('base64');

export function pod(name, labels = {}, namespace = 'shop') {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels } };
}

export function getPod(source, name = 'api', context = readContext()) {
  return source.get({ type: 'get', group: '', kind: 'Pod', namespace: 'shop', name }, context);
}

export function listNames(source, query = {}, context = readContext()) {
  const pods = { type: 'list', group: '', kind: 'Pod', namespace: 'shop' };
  return source.list({ ...pods, ...query }, (item) => item.metadata.name, context);
}

export async function readLog(source, query = {}) {
  const lines = [];
  const whole = { type: 'logs', namespace: 'shop', pod: 'api', container: 'app', previous: false, ...query };
  return { read: await source.logs(whole, (line) => lines.push(line), readContext()), lines };
}
