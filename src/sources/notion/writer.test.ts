import { expect, it, onTestFinished } from 'vitest';
import { openHttpService } from '../http.ts';
import { fakeNotion } from './testing/fake-notion.ts';
import { checkNotion, notionWriter } from './writer.ts';

async function open() {
  const notion = await fakeNotion();
  const service = openHttpService({ url: notion.url, token: () => 'notion-test', timeout: 10_000 });
  onTestFinished(service.close);
  const writer = notionWriter(service, notion.database, 0);
  function write(texts, place = null) {
    const blocks = texts.map((text) => ({ type: 'item', text }));
    return writer({ incident: 'abc123', title: 'Postmortem', blocks }, place, new AbortController().signal);
  }
  const said = ({ bulleted_list_item }) => bulleted_list_item.rich_text.map(({ plain_text }) => plain_text).join('');
  return { notion, service, write, pages: () => notion.pages.map(({ blocks }) => blocks.map(said)) };
}

it('keeps within the limits on blocks, characters and bytes', async () => {
  const { write, pages } = await open();
  const texts = Array.from({ length: 210 }, (_, n) => (n < 40 ? `x${'🔥'.repeat(3500)}` : `line ${n}`));
  expect([(await write(texts)).outcome, (await write(texts)).outcome]).toEqual(['sent', 'sent']);
  expect(pages()).toEqual([texts]);
});

it.each([
  ['POST /v1/pages', 500, true, undefined],
  ['PATCH', 503, true, undefined],
  ['PATCH', 429, false, 120_000],
  ['POST /v1/data_sources', 529, false, 120_000],
])('repeats nothing after %s gives %i', async (on, status, after, afterMs) => {
  const { notion, write, pages } = await open();
  notion.faults.push({ on, status, after });
  expect(await write(['a', 'b'])).toMatchObject({ outcome: 'retry', afterMs });
  expect((await write(['a', 'b'])).outcome).toBe('sent');
  expect(pages()).toEqual([['a', 'b']]);
});

it("rewrites a renamed page, keeps a person's words, and leaves a discarded page alone", async () => {
  const { notion, write, pages } = await open();
  const { place } = await write(['a', 'b', 'c']);
  const [page] = notion.pages;
  page.title = 'Renamed';
  page.blocks[1].last_edited_by = { id: 'person' };
  await write(['a', 'd'], place);
  page.in_trash = true;
  await write(['e'], place);
  expect(pages()).toEqual([['a', 'b', 'd']]);
});

it('says what to mend', async () => {
  const { notion, service, write } = await open();
  notion.blockLimit = 1;
  expect(await write(['a', 'b'])).toMatchObject({
    outcome: 'rejected',
    reason: expect.stringContaining('free blocks'),
  });
  expect((await checkNotion(service, notion.database)).status).toBe('ok');
  expect((await checkNotion(service, 'f'.repeat(32))).detail).toContain('share the database');
  notion.token = 'another';
  expect((await checkNotion(service, notion.database)).detail).toBe(
    'Notion answered 401. Renew postmortems.notion.token.',
  );
});
