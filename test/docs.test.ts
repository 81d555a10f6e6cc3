import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configSchema } from '../src/cli/config/schema.ts';
import { temporaryFolder } from '../src/store/testing/temporary.ts';

const manual = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const others = ['CONTRIBUTING.md', 'lab/README.md', 'scenarios/README.md'];
const pages = ['README.md', ...others, ...manual];

const textOf = (path) => readFileSync(path, 'utf8');
const proseOf = (page) => textOf(page).replace(/^```.*?^```/gms, '');

function linksIn(page, prose = proseOf(page)) {
  return [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    file: path ? normalize(join(dirname(page), path)) : page,
    anchor,
  }));
}

/** As GitHub makes them. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link and anchor resolves', () => {
  const links = pages.flatMap((page) => linksIn(page).map((link) => ({ page, ...link })));
  const broken = links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));
  expect(links.length).toBeGreaterThan(pages.length);
  expect(broken).toEqual([]);
});

test("the README's table has each page once", () => {
  const [, table] = /^## Docs\n(.*)^Licensed/ms.exec(proseOf('README.md'));
  const listed = linksIn('README.md', table).map(({ file }) => file);
  expect(listed.toSorted()).toEqual([...others, ...manual].toSorted());
});

test('each example of lookout.yaml is accepted', () => {
  const sections = Object.keys(JSON.parse(textOf('lookout.schema.json')).properties);
  const examples = manual.flatMap((page) =>
    [...textOf(page).matchAll(/^```yaml\n(.*?)^```/gms)]
      // A runbook's front matter and the chart's values share a few keys with the configuration.
      .filter(([, yaml]) => Object.keys(parse(yaml)).every((key) => sections.includes(key)))
      .filter(([, yaml]) => !parse(yaml).runbooks?.enabled)
      .map(([, yaml]) => ({ page, yaml })),
  );
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'secret'), 'x');
  const schema = configSchema(folder);
  const refused = examples.flatMap(({ page, yaml }) => {
    const whole = yaml
      .replace(/\$\{(\w+)\}/g, (_, name) => (name.endsWith('URL') ? 'https://example.com' : name))
      .replace(/\{ file: \S+ \}/g, '{ file: secret }');
    const issues = schema.safeParse(parse(whole)).error?.issues ?? [];
    return issues.map(({ path, message }) => `${page}: ${path.join('.')} ${message}`);
  });
  expect(examples.length).toBeGreaterThan(20);
  expect(refused).toEqual([]);
});
