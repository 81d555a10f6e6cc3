import { posix } from 'node:path';
import type { Origin } from '../../../domain/gitops.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import {
  filesUnder,
  isWithin,
  load,
  Obstructed,
  refuseBehindLink,
  refuseLink,
  type Snapshot,
  tidy,
  wrongFiles,
} from '../snapshot.ts';
import { objectsIn } from './manifests.ts';
import { findProgram, notInstalled, runOn } from './program.ts';

const knownDraft = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

/** Helm fetches whatever a values schema refers to, and a packed subchart may hold any schema. */
function mayFetch([path, bytes]: [string, Buffer]): boolean {
  if (path.endsWith('.tgz')) return true;
  if (posix.basename(path) !== 'values.schema.json') return false;
  let outward = false;
  try {
    JSON.parse(bytes.toString(), (key, value: unknown) => {
      if (typeof value !== 'string') return value;
      outward ||= key === '$schema' ? !knownDraft.test(value) : /^\$\w*ref$/i.test(key) && !value.startsWith('#');
      return value;
    });
  } catch {
    return true;
  }
  return outward;
}

async function valuesOf(files: Snapshot, origin: Origin, signal: AbortSignal): Promise<Map<string, Buffer>> {
  const paths = (origin.valuesFiles ?? []).map(tidy);
  for (const path of paths) {
    refuseBehindLink(files, path);
    if (!files.sizes.has(path)) throw wrongFiles(`The values file ${path} is not in the repository.`);
  }
  const loaded = await load(files, paths, signal);
  const values = new Map<string, Buffer>();
  for (const [index, path] of paths.entries()) {
    // Helm splits a flag's value at commas, and takes it for a URL if it can.
    values.set(`${index}-${path.replace(/[^\w.-]/g, '_').slice(-100)}`, loaded.get(path) ?? Buffer.alloc(0));
  }
  return origin.values ? values.set('values.json', Buffer.from(JSON.stringify(origin.values))) : values;
}

export async function renderHelm(files: Snapshot, origin: Origin, signal: AbortSignal): Promise<KubeObject[]> {
  const { path, namespace = 'default', release = posix.basename(path) || 'release' } = origin;
  if (!files.sizes.has(posix.join(path, 'Chart.yaml'))) throw wrongFiles(`${path || 'The root'} has no Chart.yaml.`);
  refuseLink(files.links.find((link) => isWithin(link, path)));
  const extras = await valuesOf(files, origin, signal);
  const program = findProgram('helm');
  if (!program) throw notInstalled('helm');
  const chart = await load(files, filesUnder(files, path), signal);
  const args = [
    ...['template', '--include-crds', '--skip-tests', `--namespace=${namespace}`],
    ...[...extras.keys()].map((name) => `--values=${name}`),
    ...([...chart].some(mayFetch) ? ['--skip-schema-validation'] : []),
    ...['--', release, `./repository/${path}`],
  ];
  try {
    return objectsIn(await runOn({ name: 'helm', program, args, files: chart, extras }, signal), 'What helm printed');
  } catch (error) {
    if (!(error instanceof Obstructed && error.message.includes('missing in charts/ directory'))) throw error;
    const reason = `The chart in ${path || 'the root'} has dependencies that are not in its charts folder, and they are never downloaded.`;
    throw new Obstructed('unavailable', reason);
  }
}
