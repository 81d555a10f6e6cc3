import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { OutsideCall } from '../../domain/ports.ts';
import { present, type Read, unknown } from '../../domain/reads.ts';
import { count } from '../../domain/text.ts';
import type { OutsideTools, Sighting, Tool } from '../../domain/tools.ts';
import type { McpServerConfig } from './config.ts';
import { Connection, isRejection } from './connection.ts';
import { n8nFailed, n8nObjection } from './n8n.ts';
import { type Offer, offersOf } from './offer.ts';
import { isMapping } from './rules.ts';

/** In characters. Only the tail is cut: a secret that lost its start might no longer be recognised. */
const longestResult = 200_000;
const shortestSecret = 8;

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    return part.type === 'resource' && 'text' in part.resource ? part.resource.text : `(${part.type} left out)`;
  });
  return parts.join('\n') || (structuredContent ? JSON.stringify(structuredContent) : '(nothing)');
}

/** A server may echo its own credentials, which the redactor has never seen. */
function masked(text: string, config: McpServerConfig): string {
  const secrets =
    'command' in config
      ? Object.values(config.env ?? {})
      : [config.token, config.basicAuth?.password, ...Object.values(config.headers ?? {})];
  const values = secrets.map((secret) => secret?.() ?? '').filter(({ length }) => length >= shortestSecret);
  return values.reduce((rest, value) => rest.replaceAll(value, '[redacted]'), text);
}

function capped(text: string): string {
  if (text.length <= longestResult) return text;
  // The last word goes too, since it may be the first half of a secret.
  const head = text.slice(0, longestResult);
  const kept = head.slice(0, -1000) + head.slice(-1000).replace(/[\w+/=.-]*$/, '');
  return `${kept}\n(${count(text.length - kept.length, 'more character')} left out)`;
}

function toolOf(config: McpServerConfig, connection: Connection, offer: Offer): Tool {
  const who = `The MCP server ${config.name}`;

  function rejected(text: string): Read<Sighting[]> {
    return unknown('failed', `${who} answered with an error: ${capped(masked(text, config))}`);
  }

  async function run(input: Record<string, unknown>, signal: AbortSignal): Promise<Read<Sighting[]>> {
    try {
      const result = await connection.call(offer.name, input, signal);
      if (result.isError || (config.profile === 'n8n' && n8nFailed(textOf(result)))) return rejected(textOf(result));
      const query = `${offer.name} ${JSON.stringify(input)}`;
      return present([{ source: `mcp:${config.name}`, query, excerpt: capped(masked(textOf(result), config)) }]);
    } catch (error) {
      if (!signal.aborted && isRejection(error)) return rejected(error.message);
      const what = signal.aborted ? 'was not waited for' : connection.explain(error);
      return unknown('failed', `${who} ${what}.${offer.needsApproval ? ' The call may still have run.' : ''}`);
    }
  }

  async function vet(input: Record<string, unknown>, signal: AbortSignal): Promise<string | undefined> {
    try {
      return await n8nObjection({ tool: offer.name, input, rules: offer.rules }, async (tool, given) =>
        masked(textOf(await connection.call(tool, given, signal)), config),
      );
    } catch (error) {
      return `The call could not be checked. ${who} ${connection.explain(error)}.`;
    }
  }

  return {
    spec: offer.spec,
    writes: offer.writes,
    admit(input) {
      if (!isMapping(input)) return { admitted: false, reason: 'The arguments must be a JSON object.' };
      try {
        const reason = offer.problemWith(input);
        if (reason) return { admitted: false, reason };
      } catch {
        return { admitted: false, reason: 'The arguments are nested too deeply to be checked.' };
      }
      const checked = structuredClone(input);
      return {
        admitted: true,
        needsApproval: offer.needsApproval,
        run: (signal) => run(checked, signal),
        ...(config.profile === 'n8n' && { vet: (signal: AbortSignal) => vet(checked, signal) }),
      };
    },
  };
}

async function toolsOf(
  config: McpServerConfig,
  connection: Connection,
  mayWrite: boolean,
  signal: AbortSignal,
): ReturnType<OutsideTools> {
  const source = `mcp:${config.name}`;
  try {
    const { offers, withheld } = offersOf(config, await connection.list(signal), mayWrite);
    return {
      tools: offers.map((offer) => toolOf(config, connection, offer)),
      gaps: withheld.map(({ name, why }) => ({ source, reason: `${name} of the MCP server ${config.name} ${why}.` })),
    };
  } catch (error) {
    const what = signal.aborted ? 'was not waited for' : connection.explain(error);
    return { tools: [], gaps: [{ source, reason: `The MCP server ${config.name} ${what}.` }] };
  }
}

/**
 * Nothing is started or reached before `tools` is called, which reads each server's list anew. Without `mayWrite`,
 * a tool that writes is a gap.
 */
export function openMcp(
  servers: readonly McpServerConfig[],
  onCall?: (call: OutsideCall) => void,
  { mayWrite = false } = {},
): { tools: OutsideTools; close(): Promise<void> } {
  const open = servers.map((config) => ({ config, connection: new Connection(config, onCall) }));
  return {
    async tools(signal) {
      const all = await Promise.all(
        open.map(({ config, connection }) => toolsOf(config, connection, mayWrite, signal)),
      );
      return { tools: all.flatMap(({ tools }) => tools), gaps: all.flatMap(({ gaps }) => gaps) };
    },
    async close() {
      await Promise.all(open.map(({ connection }) => connection.close()));
    },
  };
}
