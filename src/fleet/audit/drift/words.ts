import { compact } from '../../../diagnose/collections.ts';
import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { describeRef } from '../../../domain/objects.ts';
import { clip, count, listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { labelOf } from '../../../remedy/locate/candidates.ts';
import type { Lapse } from '../check.ts';
import { describeRemoval, migrationOf, type Removal } from '../checks/removed-apis-table.ts';
import { ANY, type Drift } from './compare.ts';
import type { Pair } from './pairs.ts';
import type { Render } from './renders.ts';

const MAX_TOLD = 3;
const MAX_CITED = 50;

/** A pod template's fields go by their own names. */
export function shortPath(path: string): string {
  return path.replace(/^spec\.(jobTemplate\.spec\.)?template\.spec\./, '');
}

function describeDrift({ path, git, live, by }: Drift, limit: number): string {
  const show = (value: string | null): string =>
    value === null ? 'not set' : clip(value.replaceAll(ANY, '(random)'), limit) || '""';
  const author = by?.manager ? ` (set by ${compact([by.manager, by.time]).join(', which last wrote at ')})` : '';
  return `${shortPath(path)} is ${show(live)} in the cluster${author} and ${show(git)} in Git`;
}

/** A repository's root goes by the repository's name. */
function sourceOf(render: Render): string {
  return labelOf(render).replace(/:\.(?= with |$)/, '');
}

function citeOrigin(render: Render, excerpt: string): Citation {
  return { source: 'git', query: `${sourceOf(render)} at ${render.base.commit.slice(0, 12)}`, excerpt };
}

export function driftLapse({ ref, drifts }: Pair, render: Render): Lapse {
  const told = drifts.slice(0, MAX_TOLD).map((drift) => describeDrift(drift, 80));
  const more = drifts.length > MAX_TOLD && `and ${count(drifts.length - MAX_TOLD, 'more field')}`;
  const lines = drifts.slice(0, MAX_CITED).map((drift) => describeDrift(drift, 300));
  const names = drifts.map(({ path }) => clip(shortPath(path), 60));
  return {
    cause: 'git-drift',
    object: ref,
    severity: drifts.every(({ path }) => path.startsWith('metadata.')) ? 'info' : 'warning',
    title: `${describeRef(ref)} differs from Git in ${listOf(names, 2)}`,
    explanation: `Compared with ${sourceOf(render)}: ${compact([...told, more]).join('; ')}.`,
    evidence: [
      {
        source: 'kubernetes',
        query: kubectlOn(ref, 'get', '-o', 'yaml', '--show-managed-fields'),
        excerpt: lines.join('\n'),
      },
    ],
    remedy: {
      summary:
        'If the cluster is right, commit its values. Otherwise apply Git again, and remove what was added by hand.',
      commands: [],
    },
  };
}

export function missingLapse({ ref }: Pair, render: Render): Lapse {
  return {
    cause: 'git-missing',
    object: ref,
    severity: 'warning',
    title: `${describeRef(ref)} is in Git but not in the cluster`,
    explanation: `${sourceOf(render)} yields this ${ref.kind}. It was deleted, or never applied.`,
    evidence: [citeOrigin(render, describeRef(ref))],
    remedy: { summary: 'Apply it, or remove it from Git.', commands: [] },
  };
}

export function removedLapse({ ref }: Pair, render: Render, removal: Removal, now: number | undefined): Lapse {
  const when = removal.minor <= (now ?? 0) ? 'to this cluster' : `from Kubernetes 1.${removal.minor} on`;
  return {
    cause: 'removed-api-in-git',
    object: ref,
    severity: 'critical',
    title: `${describeRef(ref)} is in Git as ${describeRemoval(removal, now)}`,
    explanation: `This ${ref.kind} of ${sourceOf(render)} cannot be applied ${when}.`,
    evidence: [citeOrigin(render, `apiVersion: ${removal.apiVersion}\nkind: ${ref.kind}\nname: ${ref.name}`)],
    remedy: { summary: migrationOf(removal), commands: [] },
  };
}
