import type { Check } from '../../domain/checks.ts';
import { count } from '../../domain/text.ts';
import type { McpServerConfig } from './config.ts';
import { Connection } from './connection.ts';
import { offersOf, undeclared, whyWrites } from './offer.ts';
import { allowlistOf } from './profiles.ts';
import { isMapping } from './rules.ts';
import { type Fault, writerFault } from './separation.ts';

/** The allowed tools that count as writing, by what the server says now. Undefined if it does not answer. */
export async function listedWriters(config: McpServerConfig, signal: AbortSignal): Promise<Fault[] | undefined> {
  const connection = new Connection(config);
  const listed = await connection.list(signal).catch(() => undefined);
  await connection.close();
  const allowed = allowlistOf(config);
  return listed?.filter(isMapping).flatMap(({ name, annotations }) => {
    const policy = allowed.get(String(name));
    const why = policy && whyWrites(policy, annotations);
    if (!why) return [];
    const fault = writerFault(config.name, String(name), why);
    return why === undeclared ? { ...fault, fix: 'If it does only read, give it writes: false.' } : fault;
  });
}

/** Lists the server's tools and calls none. Each allowed tool that cannot be offered is a line of its own. */
export async function checkMcp(config: McpServerConfig): Promise<Check[]> {
  const name = `mcp ${config.name}`;
  const connection = new Connection(config);
  try {
    const listed = await connection.list(new AbortController().signal);
    const { offers, withheld } = offersOf(config, listed, true);
    return [
      { name, status: 'ok', detail: `The model is offered ${offers.length} of its ${count(listed.length, 'tool')}.` },
      ...withheld.map(
        ({ name: tool, why, fix }): Check => ({ name, status: 'failed', detail: `${tool} ${why}.`, fix }),
      ),
    ];
  } catch (error) {
    const fix =
      'command' in config
        ? 'Run the command by hand to see its log. It gets only PATH, HOME and env.'
        : 'Check the credentials, and that url is its streamable HTTP endpoint, usually /mcp.';
    return [{ name, status: 'failed', detail: `The server ${connection.explain(error)}.`, fix }];
  } finally {
    await connection.close();
  }
}
