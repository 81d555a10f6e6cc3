import { unlessAborted } from '../../domain/abort.ts';
import type { Doc, DocsSource, Shelf } from '../../domain/docs.ts';
import { type Fields, isFields } from '../../domain/json.ts';
import type { Tool } from '../../domain/tools.ts';
import type { McpServerConfig } from '../mcp/config.ts';
import { openMcp } from '../mcp/open.ts';

const queryNames = /^(query|q|question|search|search_?query|text|keywords?|terms?)$/i;
const placeNames = ['url', 'uri', 'link', 'path', 'title'];
const mostResults = 50;

/** The argument that takes the question: one with a usual name, or else the only text that is required. */
function argumentOf({ spec: { parameters } }: Tool): string | undefined {
  const { properties, required } = parameters as Fields;
  const texts = Object.entries(isFields(properties) ? properties : {}).flatMap(([name, schema]) =>
    isFields(schema) && schema.type === 'string' ? name : [],
  );
  const [only, another] = texts.filter((name) => Array.isArray(required) && required.includes(name));
  return texts.find((name) => queryNames.test(name)) ?? (another === undefined ? only : undefined);
}

function listIn(text: string): unknown[] | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return [value, ...(isFields(value) ? Object.values(value) : [])].find(Array.isArray);
  } catch {
    return undefined;
  }
}

function docOf(result: unknown, tool: string): Doc {
  if (!isFields(result)) return { path: tool, text: typeof result === 'string' ? result : JSON.stringify(result) };
  const path = placeNames.map((key) => result[key]).find((value) => typeof value === 'string') ?? tool;
  // A field keeps its name, by which redaction knows a secret.
  const lines = Object.entries(result).flatMap(([key, value]) => {
    if (placeNames.includes(key) || !value || typeof value === 'number') return [];
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return /^(text|content|body|snippet|excerpt)$/.test(key) ? text : `${key}: ${text}`;
  });
  return { path, text: [...(typeof result.title === 'string' ? [`# ${result.title}`] : []), ...lines].join('\n') };
}

/** A JSON list is one document for each result. "No results for X" only repeats the question. */
function docsIn(text: string, tool: string, question: string): Doc[] {
  const results = listIn(text)?.slice(0, mostResults);
  if (results) return results.map((result) => docOf(result, tool));
  const echoes = (line: string): boolean => line.includes(question) && /\b(?:results?|match|found|search)/i.test(line);
  const lines = text.split(/\r?\n/).filter((line) => !echoes(line));
  return [{ path: tool, text: lines.join('\n') }];
}

/** One search tool of an MCP server, under the rules that its entry gives it. No other tool is ever called. */
export function docsServer(
  name: string,
  server: McpServerConfig,
  tool: string,
): DocsSource & { obstacle(signal: AbortSignal): Promise<string | undefined>; close(): Promise<void> } {
  const mcp = openMcp([{ ...server, profile: undefined, tools: { [tool]: server.tools?.[tool] ?? {} } }]);
  const asking = new Map<string, Promise<Shelf>>();
  const unread = (reason: string): Shelf => ({
    docs: [],
    problems: [`The docs "${name}" were not searched. ${reason}`],
  });

  async function prepare(question: string, signal: AbortSignal) {
    const { tools, gaps } = await mcp.tools(signal);
    const [offered] = tools;
    if (!offered) return gaps[0]?.reason ?? `The MCP server ${server.name} has no tool ${tool}.`;
    const argument = argumentOf(offered);
    if (!argument) return `${tool} has no one argument that takes a question.`;
    const admission = offered.admit({ [argument]: question });
    if (!admission.admitted) return admission.reason;
    return admission.needsApproval ? `${tool} needs approval, which a search cannot wait for.` : admission;
  }

  async function search(question: string): Promise<Shelf> {
    const signal = AbortSignal.timeout(server.timeout ?? 30_000);
    const call = await prepare(question, signal);
    if (typeof call === 'string') return unread(call);
    const read = await call.run(signal);
    if (read.state === 'unknown') return unread(read.reason);
    return { docs: (read.value ?? []).flatMap(({ excerpt }) => docsIn(excerpt, tool, question)), problems: [] };
  }

  return {
    name,
    searches: true,
    /** The clusters of a fleet ask the same at once, and share the call. */
    async read(question, signal) {
      const shelf = asking.get(question) ?? search(question).finally(() => asking.delete(question));
      asking.set(question, shelf);
      return (await unlessAborted(signal, () => shelf)) ?? unread('The time ran out.');
    },
    async obstacle(signal) {
      const call = await prepare('a question', signal);
      return typeof call === 'string' ? call : undefined;
    },
    close: mcp.close,
  };
}
