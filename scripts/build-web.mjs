// Builds the page from web/ into dist/web, unless what is there was built from the same sources.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const target = 'dist/web';
const stamp = `${target}/sources.sha256`;

function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => statSync(`${folder}/${file}`, { throwIfNoEntry: false })?.isFile())
    .sort();
}

function digest() {
  const sources = ['web', 'src/domain', 'src/channels/render'].flatMap((folder) =>
    filesIn(folder).map((file) => `${folder}/${file}`),
  );
  const hash = createHash('sha256');
  for (const file of [...sources, 'package.json', 'scripts/build-web.mjs'])
    hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

export async function buildWeb() {
  const sources = digest();
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === sources) return;
  const { build } = await import('vite');
  const draft = resolve(`dist/.web.${process.pid}`);
  // Under a test runner, vite would otherwise bundle for development.
  process.env.NODE_ENV = 'production';
  try {
    await build({ root: resolve('web'), logLevel: 'warn', build: { outDir: draft, emptyOutDir: true } });
    // index.html goes last, so a server that runs during a build never names a file that is not there yet.
    const files = filesIn(draft).sort((a, b) => (a === 'index.html') - (b === 'index.html'));
    for (const file of files) {
      mkdirSync(dirname(`${target}/${file}`), { recursive: true });
      renameSync(`${draft}/${file}`, `${target}/${file}`);
    }
    // Another build may have put its own index.html there meanwhile.
    const index = readFileSync(`${target}/index.html`, 'utf8');
    const isLatest = index
      .match(/assets\/[\w.-]+/g)
      ?.every((used) => files.some((file) => resolve(file) === resolve(used)));
    if (!isLatest) return;
    for (const file of filesIn(target)) if (!files.includes(file)) rmSync(`${target}/${file}`, { force: true });
    writeFileSync(stamp, sources);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
