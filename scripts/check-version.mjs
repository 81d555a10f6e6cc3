// Fails unless the tag, the package and the chart name one version. Run from the project's root.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const tag = process.argv[2] ?? '';
const read = (path) => parse(readFileSync(path, 'utf8'));
const chart = read('charts/lookout/Chart.yaml');
const versions = {
  'version in package.json': read('package.json').version,
  'version in Chart.yaml': chart.version,
  'appVersion in Chart.yaml': chart.appVersion,
};

for (const [place, version] of Object.entries(versions)) {
  if (`v${version}` === tag) continue;
  console.error(`The tag is "${tag}", but ${place} is ${version}. Make them agree, and tag again.`);
  process.exitCode = 1;
}
