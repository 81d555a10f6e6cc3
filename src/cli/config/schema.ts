import type { z } from 'zod';
import { agentsFit, agentsSection } from './sections/agents.ts';
import { alertsSection } from './sections/alerts.ts';
import { auditSection } from './sections/audit.ts';
import { clustersSection } from './sections/clusters.ts';
import { deadlinesNest, deadlinesSection } from './sections/deadlines.ts';
import { docsFit, docsSection } from './sections/docs.ts';
import { linksSection } from './sections/links.ts';
import { mcpSection } from './sections/mcp.ts';
import { memorySection } from './sections/memory.ts';
import { modelSection } from './sections/model.ts';
import { clustersExist, notifySection } from './sections/notify.ts';
import { postmortemsSection } from './sections/postmortems.ts';
import { proposalsSection } from './sections/proposals.ts';
import { redactSection } from './sections/redact.ts';
import { repositoriesSection } from './sections/repositories.ts';
import { runbooksSection } from './sections/runbooks.ts';
import { serverSection } from './sections/server.ts';
import { storageSection } from './sections/storage.ts';
import { sweepSection } from './sections/sweep.ts';
import { telemetrySection } from './sections/telemetry.ts';
import { mapping } from './values.ts';

/** Relative paths are resolved against `dir`. A new section is one file in sections/, a line here and its default. */
export function configSchema(dir: string) {
  return mapping({
    server: serverSection(dir).prefault({}).describe('The HTTP server of `lookout serve`.'),
    storage: storageSection(dir).prefault({}).describe('Where `lookout serve` keeps incidents.'),
    alerts: alertsSection.prefault({}).describe('Which alerts `lookout serve` takes up, and for how long.'),
    sweep: sweepSection.prefault({}).describe('The scheduled sweep of `lookout serve`.'),
    audit: auditSection.prefault({}).describe('What `lookout audit` expects and excuses, and when the server audits.'),
    deadlines: deadlinesSection.prefault({}).describe('Time limits, each shorter than the next.'),
    clusters: clustersSection(dir).default([]).describe("Default: the current context, or the pod's identity."),
    notify: notifySection(dir).default([]).describe('Where `lookout serve` sends reports.'),
    links: linksSection.default([]).describe('Links on each chat message, as URL templates.'),
    model: modelSection(dir).optional().describe('The model for questions, and for what code cannot settle.'),
    mcp: mcpSection(dir).default([]).describe('MCP servers whose tools the model may use.'),
    agents: agentsSection.default({}).describe('Agent profiles by name. The investigator always exists.'),
    repositories: repositoriesSection(dir).default([]).describe('Git repositories that the model may read.'),
    proposals: proposalsSection.prefault({}).describe('Which fixes open a pull request, and which ask first.'),
    postmortems: postmortemsSection(dir).optional().describe('Where `lookout serve` writes postmortems.'),
    runbooks: runbooksSection(dir).optional().describe('Your runbooks, to match with alerts and causes.'),
    docs: docsSection(dir).default([]).describe("Your team's docs, which answers to questions cite."),
    memory: memorySection(dir).prefault({}).describe('How long conclusions are remembered, and how they are found.'),
    redact: redactSection.prefault({}).describe('What else must never leave the cluster.'),
    telemetry: telemetrySection(dir).prefault({}).describe('The audit log and traces of `lookout serve`.'),
  })
    .superRefine(deadlinesNest)
    .superRefine(agentsFit)
    .superRefine(docsFit)
    .superRefine(clustersExist);
}

export type Config = z.output<ReturnType<typeof configSchema>>;
