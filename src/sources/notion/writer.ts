import type { Client, ListBlockChildrenResponse } from '@notionhq/client';
import type { Check } from '../../domain/checks.ts';
import type { HttpService } from '../../domain/http.ts';
import type { Block, Postmortem, PostmortemWriter } from '../../domain/postmortems.ts';
import { batchesOf, blockTypes, richText } from './blocks.ts';
import { dataSourceOf, failureFrom, NotionFailure, notionClient } from './client.ts';

type Child = Extract<ListBlockChildrenResponse['results'][number], { type: string }>;

/** Notion allows about three requests a second. */
const defaultPauseMs = 350;

async function childrenOf(client: Client, page: string): Promise<Child[]> {
  const all: Child[] = [];
  let cursor: string | undefined;
  do {
    const { results, next_cursor } = await client.blocks.children.list({ block_id: page, start_cursor: cursor });
    all.push(...results.filter((child) => 'type' in child));
    cursor = next_cursor ?? undefined;
  } while (cursor);
  return all;
}

function says(child: Child, block: Block | undefined): boolean {
  const content = (child as unknown as Record<string, { rich_text?: { plain_text: string }[] }>)[child.type];
  const text = content?.rich_text?.map(({ plain_text }) => plain_text).join('');
  return block !== undefined && child.type === blockTypes[block.type] && text === block.text;
}

/**
 * Keeps Lookout's blocks as far as they are right, and replaces the rest, so an attempt goes on where the last one
 * stopped. A block that a person added, edited or wrote under is never removed.
 */
async function reconcile(client: Client, page: string, blocks: readonly Block[]): Promise<void> {
  const { id: self } = await client.users.me({});
  const own = (await childrenOf(client, page)).filter(
    (child) => child.created_by.id === self && child.last_edited_by.id === self && !child.has_children,
  );
  const differs = own.findIndex((child, at) => !says(child, blocks[at]));
  const right = differs < 0 ? own.length : differs;
  for (const { id } of own.slice(right).reverse()) await client.blocks.delete({ block_id: id });
  for (const children of batchesOf(blocks.slice(right)))
    await client.blocks.children.append({ block_id: page, children });
}

async function isDiscarded(client: Client, page: string): Promise<boolean> {
  try {
    const found = await client.pages.retrieve({ page_id: page });
    return 'in_trash' in found && found.in_trash;
  } catch (error) {
    if (error instanceof NotionFailure && error.status === 404) return true;
    throw error;
  }
}

/** The incident's id ends the title, which is how a page is found whose creation was never confirmed. */
async function findOrCreate(client: Client, database: string, { incident, title }: Postmortem): Promise<string> {
  const source = await dataSourceOf(client, database);
  const filter = { property: source.title, title: { contains: incident } };
  const [found] = (await client.dataSources.query({ data_source_id: source.id, filter, page_size: 1 })).results;
  if (found) return found.id;
  const properties = { [source.title]: { title: richText(`${title} (${incident})`) } };
  return (await client.pages.create({ parent: { data_source_id: source.id }, properties })).id;
}

export function notionWriter(service: HttpService, database: string, pauseMs = defaultPauseMs): PostmortemWriter {
  return async (postmortem, known, signal) => {
    let place = known ?? undefined;
    try {
      const client = await notionClient(service, pauseMs, signal);
      if (place && (await isDiscarded(client, place))) return { outcome: 'sent', place };
      place ??= await findOrCreate(client, database, postmortem);
      await reconcile(client, place, postmortem.blocks);
      return { outcome: 'sent', place };
    } catch (error) {
      return { ...failureFrom(error), place };
    }
  };
}

export async function checkNotion(service: HttpService, database: string): Promise<Check> {
  const name = 'postmortems.notion';
  try {
    await dataSourceOf(await notionClient(service, 0), database);
    return { name, status: 'ok', detail: 'The database can be read. Nothing was written, so that right is untested.' };
  } catch (error) {
    return { name, status: 'failed', detail: failureFrom(error).reason };
  }
}
