import { uniqueBy } from '../../../diagnose/collections.ts';
import { type KubeObject, namespaceOf, refKey, refOf } from '../../../domain/objects.ts';
import { choose } from '../../../remedy/locate/candidates.ts';
import { isChart } from '../../../remedy/locate/layout.ts';
import { type Place, type Survey, tipOf } from '../../../remedy/locate/origins.ts';
import type { Refusal } from '../../../remedy/locate/reads.ts';
import { search } from '../../../remedy/locate/search.ts';
import { folderOf, isUnder } from '../../../remedy/locate/snapshot.ts';

const MAX_RELEASES = 50;

function releaseOf({ metadata }: KubeObject): string | undefined {
  const byHelm = metadata?.labels?.['app.kubernetes.io/managed-by'] === 'Helm';
  const instance = byHelm ? metadata?.labels?.['app.kubernetes.io/instance'] : undefined;
  return metadata?.annotations?.['meta.helm.sh/release-name'] ?? instance;
}

/** One workload of each Helm release that no origin accounts for. */
async function releases({ read }: Survey, namespace: string, claimed: ReadonlySet<string>): Promise<KubeObject[]> {
  const kinds = ['apps/Deployment', 'apps/StatefulSet', 'apps/DaemonSet', 'batch/CronJob'].map((type) =>
    type.split('/'),
  );
  const lists = await Promise.all(kinds.map(([group = '', kind = '']) => read.list({ group, kind }, namespace)));
  const free = lists
    .flatMap(({ value = [] }) => value)
    .filter((each) => releaseOf(each) && !claimed.has(refKey(refOf(each))));
  return uniqueBy(free, (each) => `${namespaceOf(each)}/${releaseOf(each)}`);
}

/** Charts that no origin names. Their release and values are found from the cluster's side. */
export async function chartPlaces(
  survey: Survey,
  namespace: string,
  known: readonly Place[],
  claimed: ReadonlySet<string>,
): Promise<(Place | Refusal)[]> {
  const found: (Place | Refusal)[] = [];
  for (const worktree of survey.worktrees) {
    const tip = await tipOf(worktree, survey.signal);
    if ('refused' in tip) {
      found.push(tip);
      continue;
    }
    const own = known.filter(({ origin }) => origin.repository === worktree.name);
    const all = (await tip.snapshot.files(worktree.within)).filter(isChart).map(folderOf);
    const named = [...own.map(({ origin }) => origin), ...worktree.origins].filter(({ type }) => type !== 'plain');
    const unused = new Set(
      all.filter(
        (chart) =>
          !named.some(({ path }) => path === chart) && !all.some((outer) => outer !== chart && isUnder(chart, outer)),
      ),
    );
    if (all.length === 0 && own.length === 0) {
      const refused = `Nothing ties repository ${worktree.name} to this cluster, so it was not compared. Name its folders in "origins".`;
      found.push({ refused });
    }
    const charts = new Set(unused);
    const installed = charts.size > 0 ? await releases(survey, namespace, claimed) : [];
    for (const live of installed.slice(0, MAX_RELEASES)) {
      const candidates = await search(tip, refOf(live), live);
      const best = Array.isArray(candidates)
        ? choose(
            candidates.filter(({ origin }) => origin.type === 'helm' && charts.has(origin.path)),
            refOf(live),
            survey.cluster,
          )
        : candidates;
      if (best) found.push(best);
      if (best && 'origin' in best) unused.delete(best.origin.path);
    }
    if (installed.length > MAX_RELEASES) {
      found.push({
        refused: `Only ${MAX_RELEASES} Helm releases were looked for in ${worktree.name}. Name the others in "origins".`,
      });
    }
    for (const chart of unused) {
      const refused = `No release of the chart ${worktree.name}:${chart || '.'} was found, so it was not compared. If it has one, name it in "origins".`;
      found.push({ refused });
    }
  }
  return found;
}
