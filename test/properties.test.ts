import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  readRequest,
  readScenario,
  recordingFile,
  scenarioNames,
  scenariosDirectory,
} from '../scripts/record/folders.ts';
import { apiVersionOf, builtInKinds } from '../src/domain/kinds.ts';
import { investigate } from '../src/incidents/investigate.ts';
import { sourceOf } from '../src/sources/files/objects.ts';
import { openFiles } from '../src/sources/files/open.ts';

const runs = Number(process.env.PROPERTY_RUNS ?? 2);
/** The API server sends no object without these. */
const identity = new Set(['apiVersion', 'kind', 'metadata', 'metadata.name', 'metadata.namespace']);

async function open(name) {
  const folder = join(scenariosDirectory, name);
  const scenario = await readScenario(folder);
  const { cluster } = await openFiles([join(folder, scenario.written ? 'cluster.yaml' : recordingFile)]);
  return { cluster, request: await readRequest(folder, scenario, cluster.now()) };
}

/** The cluster, with each object passed through `alter` and each list through `arrange`. */
function altered(cluster, { alter = (object) => object, arrange = (items) => items }) {
  return {
    ...cluster,
    async get(query, context) {
      const read = await cluster.get(query, context);
      return read.value ? { ...read, value: alter(read.value) } : read;
    },
    async list(query, keep, context) {
      const read = await cluster.list(query, (item) => item, context);
      return read.value ? { ...read, value: arrange(read.value).map((item) => keep(alter(item))) } : read;
    },
  };
}

/** A number from 0 to 1 that depends only on the seed and the text. */
function draw(seed, text) {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1) ^ (hash >>> 15);
  return (Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32;
}

function without(value, drops, path = '') {
  if (Array.isArray(value)) return value.map((item) => without(item, drops, path));
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key]) => identity.has(path + key) || !drops(path + key));
  return Object.fromEntries(kept.map(([key, item]) => [key, without(item, drops, `${path}${key}.`)]));
}

function crashesIn({ gaps }) {
  return gaps.map(({ reason }) => reason).filter((reason) => reason.includes('could not be fully examined'));
}

describe.each(scenarioNames())('%s', (name) => {
  let opening;
  const opened = () => (opening ??= open(name));

  test('no missing field crashes an analyzer', async () => {
    const { cluster, request } = await opened();
    const property = fc.asyncProperty(
      fc.noBias(fc.integer()),
      fc.constantFrom(0.05, 0.15, 0.3),
      async (seed, share) => {
        const alter = (object) => without(object, (path) => draw(seed, `${name} ${object.kind} ${path}`) < share);
        const { report } = await investigate(request, { cluster: altered(cluster, { alter }) });
        expect(crashesIn(report)).toEqual([]);
      },
    );
    await fc.assert(property, { numRuns: runs, endOnFailure: true });
  });

  test('the order of the input does not change the findings', async () => {
    const { cluster, request } = await opened();
    const { findings } = (await investigate(request, { cluster })).report;
    const property = fc.asyncProperty(fc.noBias(fc.integer()), async (seed) => {
      const arrange = (items) => items.toSorted((a, b) => draw(seed, a.metadata.name) - draw(seed, b.metadata.name));
      const { report } = await investigate(request, { cluster: altered(cluster, { arrange }) });
      expect(report.findings).toEqual(findings);
    });
    await fc.assert(property, { numRuns: runs / 2, endOnFailure: true });
  });
});

describe('objects with nothing but a name', () => {
  const bare = builtInKinds.map((kind) => ({
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    metadata: { name: 'bare', ...(kind.namespaced && { namespace: 'bare' }) },
  }));
  const targets = [
    { type: 'cluster' },
    ...bare.map(({ kind }) => ({ type: 'object', kind, name: 'bare', namespace: 'bare' })),
  ];

  test.for(targets)('crash nothing: $type $kind', async (target) => {
    const { report } = await investigate(
      { targets: [target], alerts: [] },
      { cluster: sourceOf(bare, { complete: true }) },
    );
    expect(crashesIn(report)).toEqual([]);
  });
});
