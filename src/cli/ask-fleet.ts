import { LookoutError } from '../domain/errors.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Report } from '../domain/report.ts';
import { mergeReports } from '../fleet/merge-reports.ts';
import { clustersFor, inOneCluster } from '../fleet/work/named-clusters.ts';
import { ask, type Question } from '../incidents/question.ts';
import type { Config } from './config/schema.ts';
import { type Reading, readFleet } from './fleet.ts';
import { openFleetModel } from './fleet-model.ts';
import type { Person } from './runs-attend.ts';
import { requestFor, type ScopeFlags } from './targets.ts';

/** Takes from `clusters` those that the question names, or all if it names none, and closes the others. */
function takeNamed(question: string, clusters: ClusterSource[]): ClusterSource[] {
  const all = clusters.splice(0);
  const meant = clustersFor(
    question,
    undefined,
    all.map(({ name }) => name),
  );
  const isMeant = ({ name }: ClusterSource): boolean => Array.isArray(meant) && meant.includes(name);
  for (const cluster of all) if (!isMeant(cluster)) cluster.close();
  if (!Array.isArray(meant)) throw new LookoutError('input', { message: meant.refused });
  return all.filter(isMeant);
}

/** Puts the question to each cluster by itself. It closes the clusters. */
export async function askFleet(
  question: string,
  clusters: ClusterSource[],
  { config, flags, person }: { config: Config; flags: ScopeFlags; person: Person },
): Promise<Report> {
  const inOne = inOneCluster(
    question,
    clusters.map(({ name }) => name),
  );
  const named = takeNamed(question, clusters);
  const asked = ({ defaultNamespace }: Reading): Question => ({
    question: inOne,
    namespace: flags.allNamespaces ? undefined : flags.namespace,
    request: requestFor({ ...flags, objects: [], alerts: [] }, { defaultNamespace }),
  });
  const model = await openFleetModel(config, person);
  if (model) person.tell('Collecting evidence…');
  try {
    const outcomes = await readFleet(named, config, {
      signal: person.signal,
      read: async (reading) => (await ask(asked(reading), reading.gate, undefined)).report,
      // The gate keeps what it read, so asking again costs no request.
      amend:
        model &&
        ((reading) =>
          model.run(reading.gate, (consultant, hooks) => ask(asked(reading), reading.gate, consultant, hooks))),
    });
    return mergeReports(outcomes);
  } finally {
    await model?.close();
  }
}
