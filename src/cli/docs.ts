import type { Check } from '../domain/checks.ts';
import type { DocsAnswer, DocsSource } from '../domain/docs.ts';
import { count } from '../domain/text.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import { searchDocs } from '../knowledge/docs/search.ts';
import { docsFolder } from '../sources/docs/folder.ts';
import type { docsServer } from '../sources/docs/server.ts';
import type { Config } from './config/schema.ts';

export interface Library {
  search(question: string, signal: AbortSignal): Promise<DocsAnswer>;
  close(): Promise<void>;
}

const checkMs = 30_000;

async function open(
  source: Config['docs'][number],
  { mcp }: Config,
): Promise<DocsSource | ReturnType<typeof docsServer>> {
  if ('dir' in source) return docsFolder(source.name, source.dir);
  const server = mcp.find(({ name }) => name === source.mcp) as Config['mcp'][number];
  return (await import('../sources/docs/server.ts')).docsServer(source.name, server, source.tool);
}

export async function openLibrary(config: Config): Promise<Library> {
  const sources = await Promise.all(config.docs.map((source) => open(source, config)));
  return {
    search: (question, signal) => searchDocs(sources, question, signal),
    async close() {
      await Promise.all(sources.map((source) => 'close' in source && source.close()));
    },
  };
}

async function check(source: Awaited<ReturnType<typeof open>>): Promise<Omit<Check, 'name'>> {
  const signal = AbortSignal.timeout(checkMs);
  if ('obstacle' in source) {
    const detail = await source.obstacle(signal).finally(source.close);
    if (!detail) return { status: 'ok', detail: 'Its search tool takes a question.' };
    return { status: 'failed', detail, fix: 'Correct its mcp and tool.' };
  }
  const { docs, problems } = await source.read('', signal);
  const [problem] = problems;
  const held = `${count(docs.length, 'document')}.`;
  if (docs.length === 0)
    return { status: 'failed', detail: problem ?? 'It holds no document.', fix: 'Correct its dir.' };
  if (!problem) return { status: 'ok', detail: held };
  return { status: 'warning', detail: `${held} ${problem}`, fix: `Mend or remove ${count(problems.length, 'file')}.` };
}

export function checkDocs(config: Config): Promise<Check>[] {
  return config.docs.map(async (source) =>
    createRedactor(config.redact.patterns).value({
      name: `docs ${source.name}`,
      ...(await check(await open(source, config))),
    }),
  );
}
