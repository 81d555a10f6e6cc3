export function row(name, from, to, update = 'minor', source = 'acme/api') {
  const link = `https://redirect.github.com/${source}`;
  return `| [${name}](${link}) ([source](${link})) | ${update} | ${from && `\`${from}\``} → \`${to}\` |`;
}

/** `releases` is notes by version, newest first. */
export function notes(summary, releases) {
  const link = 'https://redirect.github.com/acme/api';
  const each = Object.entries(releases).map(
    ([version, text]) =>
      `### [\`${version}\`](${link}/releases/tag/${version})\n\n[Compare Source](${link})\n\n${text}\n`,
  );
  return `<details>\n<summary>${summary}</summary>\n\n${each.join('\n')}\n</details>\n`;
}

export function renovateBody(rows, ...sections) {
  const table = ['| Package | Update | Change |', '|---|---|---|', ...rows].join('\n');
  const released = sections.length > 0 ? `### Release Notes\n\n${sections.join('\n')}\n---\n\n` : '';
  const end = '### Configuration\n\nSchedule: at any time.\n\n<!--renovate-debug:e30=-->\n';
  return `This PR contains the following updates:\n\n${table}\n\n---\n\n${released}${end}`;
}

export const apiUpdate = renovateBody(
  [row('ghcr.io/acme/api', '1.2.0', '1.4.0')],
  notes('acme/api (ghcr.io/acme/api)', {
    'v1.5.0': '- feat!: too new',
    'v1.4.0': '##### Breaking changes\n\n- `--port` is now `--listen`\n\n##### Features\n\n- Faster',
    'v1.3.0':
      'No breaking changes.\n\n- Patch CVE-2025-12345 ([#&#8203;7](https://redirect.github.com/acme/api/issues/7))',
    'v1.2.0': '- Fix CVE-2020-11111',
  }),
);

export function workload(kind, name, image, labels = {}) {
  const template = { spec: { containers: [{ name: 'app', image }] } };
  const [apiVersion, spec] =
    kind === 'CronJob' ? ['batch/v1', { jobTemplate: { spec: { template } } }] : ['apps/v1', { template }];
  return { apiVersion, kind, metadata: { namespace: 'shop', name, labels }, spec };
}

export function podOf(deployment, hash, image, state: object = { running: {} }) {
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${deployment}-${hash}`, controller: true },
  ];
  const labels = { 'pod-template-hash': hash };
  const imageID = `${image}@sha256:${'ab12'.repeat(16)}`;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace: 'shop', name: `${deployment}-${hash}-x7k2p`, labels, ownerReferences },
    spec: { containers: [{ name: 'app', image }] },
    status: { phase: 'Running', containerStatuses: [{ name: 'app', state, imageID }] },
  };
}
