import { incidentPage } from '../channels/links.ts';
import type { ClusterSource, JournalStore, OutsideCall } from '../domain/ports.ts';
import type { Proposal } from '../domain/proposals.ts';
import type { Store } from '../domain/work.ts';
import { auditSigns } from '../fleet/audit/proposals.ts';
import { createFlow } from '../incidents/proposals/flow.ts';
import type { Routing } from '../incidents/routing.ts';
import { createVerifier } from '../incidents/verify/verifier.ts';
import { pullRequestBody } from '../remedy/patch/body.ts';
import type { Telemetry } from '../server/telemetry.ts';
import { openForge } from '../sources/forges/open.ts';
import { openWorktree } from '../sources/git/worktree.ts';
import type { Config } from './config/schema.ts';
import { openDrafter } from './drafter.ts';

interface Parts extends Routing {
  store: Store & { journal: JournalStore };
  clusters: readonly ClusterSource[];
  telemetry: Telemetry;
}

/** Undefined when no repository is writable. The workers start at the first `wake`. */
export async function openProposals(
  config: Config,
  { telemetry, ...parts }: Parts,
): Promise<(ReturnType<typeof createFlow> & { close(): void }) | undefined> {
  const writable = config.repositories.filter((repository) => repository.writable?.length);
  if (writable.length === 0) return undefined;
  const { store, clusters } = parts;
  const { proposals: policy, server, memory } = config;
  const redact = config.redact.patterns;
  const onCall = (call: OutsideCall): void => telemetry.called(call);
  const worktrees = config.repositories.map((repository) => openWorktree(repository, onCall));
  const drafter = await openDrafter({ config, clusters, onCall, worktrees });
  const forges = new Map(writable.map((repository) => [repository.name, openForge(repository, onCall)]));

  function bodyOf({ patch, tier, incident }: Proposal): string {
    const incidentUrl = incident && server.publicUrl ? incidentPage(server.publicUrl, incident) : undefined;
    return pullRequestBody(patch, { tier, ...(incidentUrl && { incidentUrl }) });
  }

  const flow = createFlow({
    ...{ ...parts, policy, redact, drafter, forges, worktrees, bodyOf },
    verifier: createVerifier({
      clusters,
      store,
      redact,
      arrivalMs: policy.arrival,
      settleMs: policy.settle,
      audit: auditSigns(config.audit, worktrees),
    }),
    journal: store.journal,
    expireAfter: memory.expireAfter,
    observe: telemetry.observe,
    now: Date.now,
  });
  return {
    ...flow,
    close() {
      for (const part of [drafter, ...forges.values()]) part.close();
    },
  };
}
