import { expect, it } from 'vitest';
import { postmortemsSection } from './postmortems.ts';

const id = '0123456789abcdef0123456789abcdef';
const parse = (given) => postmortemsSection('/etc/lookout').safeParse(given);

it('finds the folder beside the file', () => {
  expect(parse({ dir: './written' }).data).toEqual({ dir: '/etc/lookout/written' });
});

it.each([
  id.toUpperCase(),
  '01234567-89ab-cdef-0123-456789abcdef',
  `https://www.notion.so/team/Face-${id}?v=${'f'.repeat(32)}`,
])("takes the database's id from %s", (database) => {
  const notion = { database: id, url: 'https://api.notion.com', timeout: 30_000 };
  expect(parse({ notion: { token: 'a', database } }).data).toMatchObject({ notion });
});

it.each([
  [{ notion: { token: 'a', database: 'Postmortems' } }, 'notion.database'],
  [{ notion: { database: id } }, 'notion.token'],
])('refuses %j', (given, path) => {
  expect(parse(given).error.issues[0].path.join('.')).toBe(path);
});
