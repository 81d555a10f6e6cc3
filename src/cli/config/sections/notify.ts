import { z } from 'zod';
import { didYouMean } from '../../../domain/near.ts';
import { severities } from '../../../domain/report.ts';
import { secret } from '../secret.ts';
import { oneCredential, serviceKeys } from '../service.ts';
import { httpUrl, lowerCase, mapping, text } from '../values.ts';
import { clusterNames } from './links.ts';

function withLowerCaseType(entry: unknown): unknown {
  return entry && typeof entry === 'object' && 'type' in entry ? { ...entry, type: lowerCase(entry.type) } : entry;
}

const match = mapping({
  labels: z.record(z.string(), text).optional().describe("One of the incident's alerts must have all of these."),
  minSeverity: z.preprocess(lowerCase, z.enum(severities)).optional().describe('The least grave that is sent.'),
  clusters: clusterNames.optional().describe('The incident must be in one of these.'),
})
  .optional()
  .describe('Which incidents are sent here. Default: all.');

const name = text.max(60, 'must be at most 60 characters long.').optional().describe('What an agent calls it.');

const prefix = text
  .max(40, 'must be at most 40 characters long.')
  .optional()
  .describe('Put before each headline, such as "[SRE-Agent]".');

function users(id: z.ZodString) {
  const can = z.array(z.preprocess(lowerCase, z.enum(['ask', 'curate', 'approve']))).default(['ask', 'curate']);
  return z
    .array(mapping({ id, can }))
    .default([])
    .describe('Who may talk to Lookout here. With none, nothing listens.');
}

function matrixEntry(dir: string) {
  const { url, headers, caFile, timeout } = serviceKeys(dir);
  return mapping({
    type: z.literal('matrix'),
    ...{ url, headers, caFile, timeout, name, match, prefix },
    token: secret(dir).describe("The access token of Lookout's own account."),
    room: text
      .regex(/^!\S+$/, 'must be a room\'s id in quotes, such as "!abc:example.org", not its alias.')
      .describe("The room's id."),
    users: users(text.regex(/^@[^\s:]+:\S+$/, 'must be a Matrix id in quotes, such as "@ops:example.org".')),
  });
}

function slackEntry(dir: string) {
  return mapping({
    type: z.literal('slack'),
    url: httpUrl.prefault('https://slack.com/api/').describe("Slack's Web API."),
    token: secret(dir).describe("The app's bot token."),
    appToken: secret(dir).optional().describe('An app-level token for Socket Mode, which users need.'),
    channel: text
      .regex(/^[CGD][A-Z\d]+$/, "must be a channel's id, such as C0123ABCD, not its name.")
      .describe("The channel's id."),
    users: users(text.regex(/^[UW][A-Z\d]+$/, 'must be a member id, such as U0123ABCD, not a name.')),
    ...{ caFile: serviceKeys(dir).caFile, timeout: serviceKeys(dir).timeout, name, match, prefix },
  }).refine((entry) => entry.appToken || entry.users.length === 0, {
    path: ['appToken'],
    message: 'is required with users: Lookout hears them through Socket Mode.',
  });
}

export function notifySection(dir: string) {
  const keys = { ...serviceKeys(dir), match };
  const channels = [
    mapping({ type: z.literal('webhook'), ...keys }).superRefine(oneCredential),
    matrixEntry(dir),
    slackEntry(dir),
    mapping({ type: z.literal('teams'), ...keys, name, prefix }).superRefine(oneCredential),
    mapping({ type: z.literal('alertmanager'), ...keys, name, prefix }).superRefine(oneCredential),
  ] as const;
  const types = channels.map(({ shape }) => shape.type.value).join(', ');
  const channel = z.discriminatedUnion('type', channels, {
    error: ({ code }) => (code === 'invalid_union' ? `must be one of: ${types}.` : undefined),
  });
  return z.array(z.preprocess(withLowerCaseType, channel));
}

interface NamingClusters {
  clusters: readonly { name: string }[];
  notify: readonly { match?: { clusters?: string[] | undefined } | undefined }[];
  links: readonly { clusters?: string[] | undefined }[];
}

/** A misspelt cluster would keep every incident from a channel, and nobody would notice. */
export function clustersExist({ clusters, notify, links }: NamingClusters, context: z.RefinementCtx): void {
  const known = clusters.map(({ name }) => name);
  if (known.length === 0) return;
  const lists = [
    ...notify.map((entry, at) => ({ names: entry.match?.clusters, path: ['notify', at, 'match', 'clusters'] })),
    ...links.map((entry, at) => ({ names: entry.clusters, path: ['links', at, 'clusters'] })),
  ];
  for (const { names, path } of lists) {
    const unknown = names?.find((name) => !known.includes(name));
    if (unknown === undefined) continue;
    const hint = didYouMean(unknown, known) ?? `The clusters are: ${known.join(', ')}.`;
    context.addIssue({ code: 'custom', path, message: `names a cluster that is not configured. ${hint}` });
  }
}
