import { compareText, listOf } from '../../domain/text.ts';
import { repositoryOf, type Use } from './inventory.ts';
import type { Update } from './renovate.ts';
import { compareVersions } from './versions.ts';

/** Renovate does not say whether `redis` is the image or the chart. If only one is at the old version, that is it. */
function usesOf({ name, from, kind }: Update, all: readonly Use[]): Use[] {
  const repository = repositoryOf(name);
  const chart = kind === 'digest' ? undefined : repository.split('/').at(-1);
  const named = all.filter((use) => use.name === (use.type === 'image' ? repository : chart));
  const atOld = new Set(named.filter(({ version }) => compareVersions(version, from) === 0).map(({ type }) => type));
  return atOld.size === 1 ? named.filter(({ type }) => atOld.has(type)) : named;
}

function stateOf(uses: readonly Use[], withDigest: boolean): string {
  function versions(some: readonly Use[]): string {
    const shown = some.map(({ type, version, digest }) => {
      const hash = digest && (withDigest || !version) ? `digest ${digest.replace('sha256:', '').slice(0, 7)}` : '';
      return [type === 'chart' && 'chart', version, hash].filter(Boolean).join(' ');
    });
    return listOf([...new Set(shown)].sort(compareText));
  }
  const running = uses.filter((use) => use.running);
  const isMet = ({ version, digest }: Use): boolean =>
    running.some((use) => use.version === version && (!digest || digest === use.digest));
  const [runs, wanted] = [versions(running), versions(uses.filter((use) => !isMet(use)))];
  return [runs && `runs ${runs}`, wanted && `is set to ${wanted}`].filter(Boolean).join(', and ');
}

/** One plain line for each workload that uses the package, in a fixed order. */
export function affectedBy(update: Update, all: readonly Use[]): string[] {
  const workloads = new Map<string, Use[]>();
  for (const use of usesOf(update, all)) {
    const key = `${use.cluster}: ${use.workload}`;
    workloads.set(key, [...(workloads.get(key) ?? []), use]);
  }
  const withDigest = update.kind === 'digest' || !update.from;
  return [...workloads].map(([key, uses]) => `${key} ${stateOf(uses, withDigest)}`).sort(compareText);
}
