import { citeObject } from '../../../diagnose/cite.ts';
import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { describeRef, type KubeObject, type Ref, refOf } from '../../../domain/objects.ts';
import type { Gap } from '../../../domain/report.ts';
import { textAt } from '../../../remedy/locate/controllers.ts';
import type { ClusterReads } from '../../../remedy/locate/reads.ts';
import type { Lapse } from '../check.ts';
import { itemsAt } from './out-of-sync.ts';

interface Leftovers {
  lapses: Lapse[];
  gaps: Gap[];
  /** A read erred or did not answer. */
  failed: boolean;
  /** They are all that the Application is out of sync for. */
  explain: boolean;
}

/** An Application may manage another cluster, where the same name is another object. */
function isLocal(application: KubeObject): boolean {
  const server = textAt(application, 'spec.destination.server') ?? '';
  return (
    textAt(application, 'spec.destination.name') === 'in-cluster' ||
    /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?\/?$/.test(server)
  );
}

/** When Argo CD cannot render the source, everything looks extra to it. */
function hasCompared(application: KubeObject): boolean {
  return (
    textAt(application, 'status.sync.status') === 'OutOfSync' &&
    !itemsAt(application, 'status.conditions').some(({ type }) => type === 'ComparisonError')
  );
}

/** Kept on purpose, on its way out, or made by a controller that copied its parent's tracking mark. */
function isAccountedFor({ metadata = {} }: KubeObject): boolean {
  const options = ['compare', 'sync'].map((type) => metadata.annotations?.[`argocd.argoproj.io/${type}-options`]);
  return (
    /\b(IgnoreExtraneous|Prune=false)\b/.test(options.join()) ||
    Boolean(metadata.deletionTimestamp || metadata.ownerReferences?.length)
  );
}

function leftoverLapse(ref: Ref, application: KubeObject): Lapse {
  return {
    cause: 'git-leftover',
    object: ref,
    severity: 'warning',
    title: `${describeRef(ref)} is in the cluster but no longer in Git`,
    explanation: `${describeRef(refOf(application))} tracks this ${ref.kind}, and its source does not yield it. A sync with pruning deletes it.`,
    evidence: [citeObject(application, { requiresPruning: describeRef(ref) })],
    remedy: {
      summary: 'Put it back in Git if it is needed. Otherwise sync the Application with pruning.',
      commands: [kubectlOn(ref, 'get', '-o', 'yaml')],
    },
  };
}

/** What Argo CD marks as requiring pruning, where the object itself bears that out. */
export async function leftoversOf(owner: KubeObject, namespace: string, read: ClusterReads): Promise<Leftovers> {
  const differing =
    owner.kind === 'Application' && isLocal(owner) && hasCompared(owner)
      ? itemsAt(owner, 'status.resources').filter(({ status, hook }) => status === 'OutOfSync' && !hook)
      : [];
  const refs = differing
    .filter(({ requiresPruning }) => requiresPruning === true)
    .map((entry): Ref => {
      const text = (key: string): string => textAt(entry, key) ?? '';
      return { group: text('group'), kind: text('kind'), namespace: text('namespace'), name: text('name') };
    })
    .filter((ref) => ref.kind && ref.name && (!namespace || ref.namespace === namespace));
  const seen = await Promise.all(refs.map(async (ref) => ({ ref, live: await read.get(ref) })));
  const lapses = seen
    .filter(({ live }) => live.value && !isAccountedFor(live.value))
    .map(({ ref }) => leftoverLapse(ref, owner));
  const gaps = seen.flatMap(({ ref, live }) =>
    live.state === 'unknown'
      ? [
          {
            source: 'kubernetes',
            reason: `Argo CD would prune ${describeRef(ref)}, which was not read. ${live.reason}`,
          },
        ]
      : [],
  );
  const failed = seen.some(({ live }) => live.state === 'unknown' && live.obstacle === 'failed');
  return { lapses, gaps, failed, explain: lapses.length > 0 && lapses.length === differing.length };
}
