import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { openScenario } from '../../cli/eval-folders.ts';
import { Gate } from '../../evidence/gate.ts';
import { investigateThrough } from '../../incidents/investigate.ts';
import { readsThrough } from '../locate/reads.ts';
import { memoryWorktree } from '../testing/worktree.ts';
import { draftFix } from './registry.ts';
import { filesOf } from './testing/orders.ts';

async function draftFor(name, ...texts) {
  const { cluster, request, scenario } = await openScenario(`scenarios/${name}`);
  const gate = new Gate({ cluster });
  const report = await investigateThrough(gate, request);
  const commits = texts.map((text) => ({ files: { 'app/all.yaml': text } }));
  const worktrees = [memoryWorktree({ commits, origins: [{ path: 'app', namespace: scenario.namespace }] })];
  const { signal } = new AbortController();
  return draftFix({ report, finding: report.findings[0], worktrees, read: readsThrough(gate), gate, signal });
}

const manifests = (name) => readFileSync(`scenarios/${name}/manifests.yaml`, 'utf8');

it.each([
  ['oom-limit-lowered', '128Mi', '32Mi'],
  ['configmap-key-removed', 'smtp-host: relay', 'smtp_host: relay'],
])('reverts exactly the commit behind the recorded %s', async (name, good, bad) => {
  const text = manifests(name);
  expect(filesOf(await draftFor(name, text, text.replace(good, bad)))).toEqual({ 'app/all.yaml': text });
});

it.each([
  ['oom-last-of-three', 'memory-limit', 'memory: 40Mi', 'memory: 64Mi'],
  ['service-selector-typo', 'set-field', 'app: wish-list', 'app: wishlist'],
  ['hpa-target-missing', 'misspelt-key', /name: transcode\b/, 'name: transcoder'],
])('computes the fix for the recorded %s', async (name, kind, bad, good) => {
  const drafted = await draftFor(name, manifests(name));
  expect(filesOf(drafted)).toEqual({ 'app/all.yaml': manifests(name).replace(bad, good) });
  expect(drafted.patch.kind).toBe(kind);
});
