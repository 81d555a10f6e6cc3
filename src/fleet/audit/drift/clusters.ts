import { citeCommand } from '../../../diagnose/cite.ts';
import { groupBy, maxBy } from '../../../diagnose/collections.ts';
import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { describeRef, type Ref } from '../../../domain/objects.ts';
import { count, listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { controlPlane, minorOf } from '../checks/versions-upgrade.ts';
import type { Likeness, Trait } from './likeness.ts';

export { type Likeness, likenessOf } from './likeness.ts';

interface Member {
  cluster: string;
  likeness: Likeness;
  /** The keys of its objects that differ from Git. */
  strayed?: ReadonlySet<string>;
}

interface Found {
  cluster: string;
  lapse: Lapse;
}

/** One cluster's value, against the usual one. */
interface Oddity {
  cluster: string;
  value: string;
  usual: string;
  /** The clusters that have the usual value. */
  others: string[];
}

const UNSET = 'not set';
const ALIGN = 'Bring the clusters into line, or add an exception if the difference is meant.';

/** The commonest value is the usual one; of equals, the first cluster's. */
function oddOnes(values: { cluster: string; trait: Trait }[]): Oddity[] {
  const plainOf = ({ trait }: (typeof values)[number]): string => (typeof trait === 'string' ? trait : trait[0]);
  const byPlain = groupBy(values, plainOf);
  if (byPlain.size < 2) return [];
  // A value that other clusters have too holds this cluster's name only by chance.
  const groups = groupBy(values, (each) =>
    typeof each.trait === 'string' || (byPlain.get(plainOf(each))?.length ?? 0) > 1 ? plainOf(each) : each.trait[1],
  );
  const [usual = '', common = []] = maxBy(groups, ([, members]) => members.length) ?? [];
  const others = common.map(({ cluster }) => cluster);
  return [...groups]
    .filter(([value]) => value !== usual)
    .flatMap(([, members]) => members.map((each) => ({ cluster: each.cluster, value: plainOf(each), usual, others })));
}

function objectLapse(object: Ref, severity: Lapse['severity'], title: string, lines: string[]): Lapse {
  const more = lines.length > 3 ? `; and ${count(lines.length - 3, 'more difference')}` : '';
  return {
    cause: 'cluster-drift',
    object,
    severity,
    title: `${describeRef(object)} ${title}`,
    explanation: `These clusters should be alike, but ${lines.slice(0, 3).join('; ')}${more}.`,
    evidence: [
      { source: 'kubernetes', query: kubectlOn(object, 'get', '-o', 'yaml'), excerpt: lines.slice(0, 50).join('\n') },
    ],
    remedy: { summary: ALIGN, commands: [] },
  };
}

function objectDrift(key: string, members: readonly Member[]): Found[] {
  const [group = '', kind = '', namespace = '', name = ''] = key.split('/');
  const object = { group, kind, namespace, name };
  // In a tie, the cluster that left Git is the odd one.
  const rank = ({ strayed }: Member): number => Number(strayed?.has(key) ?? false);
  const having = members.filter(({ likeness }) => likeness.objects[key]).sort((a, b) => rank(a) - rank(b));
  const lacking = members.filter(({ likeness }) => !likeness.objects[key] && likeness.whole.includes(kind));
  const [haves = [], lacks = []] = [having, lacking].map((some) => some.map(({ cluster }) => cluster));
  const where = [`this ${kind} is in ${listOf(haves)}, and not in ${listOf(lacks)}`];
  if (having.length < lacking.length) {
    return haves.map((cluster) => ({
      cluster,
      lapse: objectLapse(object, 'info', 'is not in most other clusters', where),
    }));
  }
  const traits = [...new Set(having.flatMap(({ likeness }) => Object.keys(likeness.objects[key] ?? {})))];
  const oddities = traits.flatMap((path) =>
    oddOnes(having.map(({ cluster, likeness }) => ({ cluster, trait: likeness.objects[key]?.[path] ?? UNSET }))).map(
      (oddity) => ({ ...oddity, path }),
    ),
  );
  const differing = [...groupBy(oddities, ({ cluster }) => cluster)].map(([cluster, own]) => {
    const lines = own.map(
      ({ path, value, usual, others }) =>
        `${path} is ${value || '""'} in ${cluster}, and ${usual || '""'} in ${listOf(others)}`,
    );
    const title = `differs from other clusters in ${listOf(
      own.map(({ path }) => path),
      2,
    )}`;
    return { cluster, lapse: objectLapse(object, 'warning', title, lines) };
  });
  const missing = objectLapse(object, 'warning', 'is missing, though other clusters have it', where);
  return [...differing, ...lacks.map((cluster) => ({ cluster, lapse: missing }))];
}

function versionDrift(members: readonly Member[]): Found[] {
  const known = members.flatMap(({ cluster, likeness: { version } }) => (version ? [{ cluster, trait: version }] : []));
  const minors = known.map(({ cluster, trait }) => ({ cluster, trait: `1.${minorOf(trait)}` }));
  const apart = oddOnes(minors);
  const patches = oddOnes(known.filter(({ cluster }) => !apart.some((odd) => odd.cluster === cluster)));
  return [...apart, ...patches].map((oddity) => {
    const { cluster, value, usual, others } = oddity;
    const told = `${cluster} runs Kubernetes ${value}, against ${usual} in ${listOf(others)}`;
    const lapse: Lapse = {
      cause: 'cluster-version-drift',
      object: controlPlane,
      severity: apart.includes(oddity) ? 'warning' : 'info',
      title: `The control plane runs Kubernetes ${value}, and other clusters ${usual}`,
      explanation: `These clusters should be alike, but ${told}.`,
      evidence: [citeCommand('', ['version'], told)],
      remedy: { summary: ALIGN, commands: [] },
    };
    return { cluster, lapse };
  });
}

/** The odd ones out among clusters that should be alike: at most one lapse for each cluster and object. */
export function clusterDrift(members: readonly Member[]): Found[] {
  const keys = new Set(members.flatMap(({ likeness }) => Object.keys(likeness.objects)));
  return [...versionDrift(members), ...[...keys].sort().flatMap((key) => objectDrift(key, members))];
}
