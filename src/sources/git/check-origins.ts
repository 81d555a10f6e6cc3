import type { Check } from '../../domain/checks.ts';
import type { RepositoryConfig } from '../../domain/git.ts';
import type { Origin } from '../../domain/gitops.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { Read } from '../../domain/reads.ts';
import { count } from '../../domain/text.ts';
import { typeAt } from './discover.ts';
import { openWorktree } from './worktree.ts';

const commands = { plain: 'kubectl apply --dry-run=client -R -f', kustomize: 'kustomize build', helm: 'helm template' };

/** A program's complaint may quote a secret, so the user is told how to see it instead. */
function verdict({ type, path }: Origin, read: Read<KubeObject[]>): Omit<Check, 'name'> {
  if (read.state === 'absent') return { status: 'failed', detail: 'The branch has no such path.', fix: 'Check path.' };
  if (read.state === 'present') {
    if (read.value.length === 0)
      return { status: 'warning', detail: 'It yields no object.', fix: 'Check path and type.' };
    return { status: 'ok', detail: `It yields ${count(read.value.length, 'object')} (${type}).` };
  }
  if (read.rejection) {
    const fix = `Check its settings, or see why in a clone with: ${commands[type]} ${path}`;
    return { status: 'failed', detail: 'Its files do not render.', fix };
  }
  return { status: read.obstacle === 'unavailable' ? 'warning' : 'failed', detail: read.reason };
}

/** Fetches the branch, and renders each configured origin in turn. */
export async function checkOrigins(config: RepositoryConfig): Promise<Check[]> {
  if (!config.origins?.length) return [];
  const worktree = openWorktree(config);
  const deadline = (): AbortSignal => AbortSignal.timeout(config.timeout);
  const tip = await worktree.tip(deadline());
  if (tip.state !== 'present') {
    return [{ name: `origins of ${config.name}`, status: 'failed', detail: 'The repository could not be fetched.' }];
  }
  const paths = await worktree.list(tip.value.commit, '', deadline());
  const checks: Check[] = [];
  for (const mapped of config.origins) {
    const origin = { ...mapped, repository: config.name, type: mapped.type ?? typeAt(paths.value ?? [], mapped.path) };
    const read = await worktree.render(tip.value.commit, origin, [], deadline());
    checks.push({ name: `origin ${mapped.path} of ${config.name}`, ...verdict(origin, read) });
  }
  return checks;
}
