import { reasonFor } from './gap-kinds.ts';
import { clip, listOf } from './text.ts';

type Labels = Readonly<Record<string, string>>;

/** A cluster, as far as alerts go. A `ClusterSource` is one. */
export interface Addressee {
  readonly name: string;
  /** Only for one that the configuration names: its `labels`, or `by-name` if it has none. */
  readonly alertLabels?: Labels | 'by-name' | undefined;
}

type Placement<C> =
  /** `doubt` is a sentence for the report: the only cluster takes the alert, though that names another. */
  | { cluster: C; doubt?: string }
  /** `unknown` says why, and what to set. `given` is those of the alert's labels that tell clusters apart. */
  | { cluster?: undefined; unknown: string; given: Labels };

/** Whether the configuration says which labels mean it. */
export function hasOwnLabels({ alertLabels }: Addressee): boolean {
  return typeof alertLabels === 'object';
}

/** An alert that has all of these is the cluster's. */
export function labelsOf({ name, alertLabels }: Addressee): Labels {
  return typeof alertLabels === 'object' ? alertLabels : { cluster: name };
}

/** Whether one alert could have the labels of both. */
export function overlap(a: Addressee, b: Addressee): boolean {
  const other = labelsOf(b);
  return Object.entries(labelsOf(a)).every(([key, value]) => !Object.hasOwn(other, key) || other[key] === value);
}

function spelled(labels: Labels): string {
  return listOf(Object.entries(labels).map(([key, value]) => `${key}="${clip(value, 80)}"`));
}

function doubtOf(labels: Labels, { name, alertLabels }: Addressee): { doubt?: string } {
  if (alertLabels !== 'by-name' || !labels.cluster || labels.cluster === name) return {};
  const named = reasonFor('other-cluster', `"${clip(labels.cluster, 80)}", but Lookout read its only one, ${name}.`);
  return { doubt: `${named} Set clusters[0].labels to the labels that mean ${name}.` };
}

function unplaced(labels: Labels, clusters: readonly Addressee[]): { unknown: string; given: Labels } {
  const keys = [...new Set(clusters.flatMap((cluster) => Object.keys(labelsOf(cluster))))].sort();
  const given = Object.fromEntries(
    keys.flatMap((key) => (Object.hasOwn(labels, key) && labels[key] ? [[key, labels[key]]] : [])),
  );
  const lead =
    Object.keys(given).length > 0
      ? `The alert has ${spelled(given)}, which means no configured cluster`
      : `The alert has no ${keys.map((key) => `"${key}"`).join(' or ')} label`;
  const known = clusters.map((each) => (hasOwnLabels(each) ? `${each.name} (${spelled(labelsOf(each))})` : each.name));
  const hint = "Set clusters[].labels, or Prometheus's external_labels, so that they agree.";
  return { unknown: `${lead}; the configured clusters are ${listOf(known)}. ${hint}`, given };
}

/** The cluster that an alert with these labels is about. An only cluster without labels of its own takes every alert. */
export function clusterOfAlert<C extends Addressee>(labels: Labels, clusters: readonly C[]): Placement<C> {
  const [only] = clusters;
  if (only && clusters.length === 1 && !hasOwnLabels(only)) return { cluster: only, ...doubtOf(labels, only) };
  const cluster = clusters.find((each) =>
    Object.entries(labelsOf(each)).every(([key, value]) => labels[key] === value),
  );
  return cluster ? { cluster } : unplaced(labels, clusters);
}

/** For `Addressee.alertLabels`, from an entry of the configuration. `strict` spells out the default. */
export function alertLabelsOf(
  { name, labels }: { name?: string | undefined; labels?: Labels | undefined },
  strict = false,
): Addressee['alertLabels'] {
  if (labels || name === undefined) return labels;
  return strict ? labelsOf({ name }) : 'by-name';
}
