import { expect, test } from 'vitest';
import { repositoriesSection } from './repositories.ts';

const parse = (keys) =>
  repositoriesSection('/etc').safeParse([{ name: 'a', url: 'https://git.example/org/a.git', ...keys }]);

test('paths and words are taken as people type them', () => {
  const { data } = parse({
    writable: ['./apps/**', '!./apps/vault/**'],
    forge: { type: 'Patch', dir: 'out' },
    origins: [{ path: './apps/shop/', type: 'Helm' }, { path: './' }],
  });
  expect(data[0]).toMatchObject({
    writable: ['apps/**', '!apps/vault/**'],
    forge: { type: 'patch', dir: '/etc/out' },
    origins: [{ path: 'apps/shop', type: 'helm' }, { path: '.' }],
  });
});

test.each([
  [{ writable: ['apps/'] }, 'such as apps/**'],
  [{ origins: [{ path: '../x' }] }, "must start at the repository's root"],
  [{ origins: [{ path: 'x', type: 'plain', release: 'r' }] }, 'only for type: helm'],
  [{ forge: { type: 'patch' } }, 'needs dir'],
  [{ forge: { type: 'github' }, writable: ['**'] }, 'needs a token'],
  [{ forge: { type: 'gitea' }, url: '/repo' }, 'needs url and project'],
  [{ reviewUpdates: true }, 'needs a forge of type'],
])('%j is refused', (keys, message) => {
  expect(parse(keys).error.issues[0].message).toContain(message);
});
