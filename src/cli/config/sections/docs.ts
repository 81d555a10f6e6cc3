import { z } from 'zod';
import { didYouMean } from '../../../domain/near.ts';
import type { McpServerConfig } from '../../../sources/mcp/config.ts';
import { filePath, mapping, reject, text, uniqueNames } from '../values.ts';

type DocsConfig = { name: string } & ({ dir: string } | { mcp: string; tool: string });

export function docsSection(base: string) {
  const source = mapping({
    name: text.max(40).describe('What citations call it.'),
    dir: filePath(base).optional().describe('A folder of Markdown, text, reStructuredText or AsciiDoc files.'),
    mcp: text.optional().describe('Instead of a folder: the name of a server under mcp.'),
    tool: text.optional().describe("That server's search tool."),
  }).transform(({ name, dir, mcp, tool }, context): DocsConfig => {
    if (dir && !mcp && !tool) return { name, dir };
    return !dir && mcp && tool ? { name, mcp, tool } : reject(context, 'needs either dir, or mcp and tool.');
  });
  return z.array(source).superRefine(uniqueNames);
}

/** A search tool must be one that its server allows, with no approval. */
export function docsFit(config: { docs: DocsConfig[]; mcp: McpServerConfig[] }, context: z.RefinementCtx): void {
  for (const [at, source] of config.docs.entries()) {
    if (!('mcp' in source) || !source.mcp || !source.tool) continue;
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: ['docs', at, key], message: message.trim() });
    const server = config.mcp.find(({ name }) => name === source.mcp);
    const policy = server?.tools?.[source.tool];
    const servers = config.mcp.map(({ name }) => name);
    if (!server) refuse('mcp', `names no server under mcp. ${didYouMean(source.mcp, servers) ?? ''}`);
    else if (!policy) refuse('tool', `is not allowed by the server ${server.name}. List it under its tools.`);
    else if (policy.approval) refuse('tool', 'needs approval, which a search cannot wait for.');
  }
}
