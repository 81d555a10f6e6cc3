import type { Worktree } from '../domain/gitops.ts';
import type { ClusterSource, OutsideCall } from '../domain/ports.ts';
import type { Drafter } from '../domain/proposals.ts';
import { converser } from '../engines/dialogue.ts';
import { createDrafter, type DrafterOptions } from '../incidents/drafter.ts';
import { openWorktree } from '../sources/git/worktree.ts';
import type { Config } from './config/schema.ts';
import { limitsOf } from './model-limits.ts';

interface Wiring {
  config: Config;
  clusters: readonly ClusterSource[];
  onCall?: ((call: OutsideCall) => void) | undefined;
  /** In place of the configured repositories. */
  worktrees?: readonly Worktree[];
}

async function openWriter({ config, onCall }: Wiring): Promise<{ model: DrafterOptions['model']; close?(): void }> {
  const { model: settings, deadlines } = config;
  if (!settings) return { model: { lacking: 'Configure one under "model".' } };
  const { provider, name, contextTokens, use } = settings;
  if (use === 'never') return { model: { lacking: 'Set model.use to auto.' } };
  if (provider === 'holmes')
    return { model: { lacking: 'HolmesGPT writes no patches: choose another model.provider.' } };
  const { openModel } = await import('../sources/models/open.ts');
  const { model, close } = openModel({ ...settings, provider }, onCall);
  const converse = converser({
    model,
    name,
    budget: { ...settings.budget, contextTokens },
    limits: limitsOf(settings),
  });
  return { model: { converse, deadlineMs: deadlines.engine }, close };
}

/** It contacts nothing until it is used. The caller closes it, and the clusters. */
export async function openDrafter(wiring: Wiring): Promise<Drafter & { close(): void }> {
  const { config, clusters, onCall } = wiring;
  const worktrees = wiring.worktrees ?? config.repositories.map((repository) => openWorktree(repository, onCall));
  const { model, close } = await openWriter(wiring);
  const drafter = createDrafter({ clusters, worktrees, redact: config.redact.patterns, model, onCall });
  return { ...drafter, close: () => close?.() };
}
