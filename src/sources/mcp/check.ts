import type { Check } from '../../domain/checks.ts';
import { count } from '../../domain/text.ts';
import type { McpServerConfig } from './config.ts';
import { Connection } from './connection.ts';
import { offersOf } from './offer.ts';

/** Lists the server's tools and calls none. Each allowed tool that cannot be offered is a line of its own. */
export async function checkMcp(config: McpServerConfig): Promise<Check[]> {
  const name = `mcp ${config.name}`;
  const connection = new Connection(config);
  try {
    const listed = await connection.list(new AbortController().signal);
    const { offers, withheld } = offersOf(config, listed);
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
