import { compareText, listOf } from '../../domain/text.ts';
import { repositoryOf, type Use } from './inventory.ts';
import type { Update } from './renovate.ts';
import { compareVersions } from './versions.ts';

/** A mirror keeps the path of what it copies, under a host and perhaps a prefix of its own. */
function mirroredPath(repository: string): string {
  const path = repository.replace(/^[^/]*[.:][^/]*\//, '');
  return repository.includes('/') ? (path.includes('/') ? path : repository) : `library/${path}`;
}

function isAtOld({ from, kind }: Update, { version, digest }: Use): boolean {
  if (kind === 'digest') return Boolean(digest?.replace('sha256:', '').startsWith(from.replace('sha256:', '')));
  return version === from || compareVersions(version, from) === 0;
}

/** Renovate does not say whether `redis` is the image or the chart. If only one is at the old version, that is it. */
function usesOf(update: Update, all: readonly Use[]): Use[] {
  const repository = repositoryOf(update.name);
  const path = mirroredPath(repository);
  const isCopy = (use: Use): boolean => `/${use.name}`.endsWith(`/${path}`) && isAtOld(update, use);
  const images = all.filter((use) => use.type === 'image' && (use.name === repository || isCopy(use)));
  // A chart is known only by the last part of its name, which says less than an image's whole path.
  if (update.kind === 'digest' || (images.length > 0 && update.name.includes('/'))) return images;
  const chart = repository.split('/').at(-1);
  const named = [...images, ...all.filter(({ type, name }) => type === 'chart' && name === chart)];
  const atOld = new Set(named.filter((use) => isAtOld(update, use)).map(({ type }) => type));
  return atOld.size === 1 ? named.filter(({ type }) => atOld.has(type)) : named;
}

function stateOf(uses: readonly Use[], update: Update): string {
  const withDigest = update.kind === 'digest' || !update.from;
  function versions(some: readonly Use[]): string {
    const shown = some.map(({ type, name, version, digest }) => {
      const hash = digest && (withDigest || !version) ? `digest ${digest.replace('sha256:', '').slice(0, 7)}` : '';
      const isCopy = type === 'image' && name !== repositoryOf(update.name);
      return [type === 'chart' && 'chart', version, hash, isCopy && 'from another registry'].filter(Boolean).join(' ');
    });
    return listOf([...new Set(shown)].sort(compareText));
  }
  const running = uses.filter((use) => use.running);
  const isMet = ({ version, digest }: Use): boolean =>
    running.some((use) => use.version === version && (!digest || digest === use.digest));
  const [runs, wanted] = [versions(running), versions(uses.filter((use) => !isMet(use)))];
  return [runs && `runs ${runs}`, wanted && `is set to ${wanted}`].filter(Boolean).join(', and ');
}

/** One plain line for each workload that uses the package, in a fixed order: those at the old version first. */
export function affectedBy(update: Update, all: readonly Use[]): string[] {
  const workloads = new Map<string, Use[]>();
  for (const use of usesOf(update, all)) {
    const key = `${use.cluster}: ${use.workload}`;
    workloads.set(key, [...(workloads.get(key) ?? []), use]);
  }
  return [...workloads]
    .map(([key, uses]) => ({ line: `${key} ${stateOf(uses, update)}`, old: uses.some((use) => isAtOld(update, use)) }))
    .sort((a, b) => Number(b.old) - Number(a.old) || compareText(a.line, b.line))
    .map(({ line }) => line);
}
