import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { helm, objectsIn } from './testing/chart.ts';

async function render(runbooks) {
  const objects = objectsIn(await helm('template', 'ops', { runbooks }));
  const maps = Object.fromEntries(
    objects.filter(({ kind }) => kind === 'ConfigMap').map(({ metadata, data }) => [metadata.name, data]),
  );
  const pod = objects.find(({ kind }) => kind === 'Deployment').spec.template;
  const volume = pod.spec.volumes.find(({ name }) => name === 'runbooks');
  return { maps, pod, volume, config: parse(maps.lookout['lookout.yaml']) };
}

const files = { 'A.md': '---\nalerts: A\n---\n  {{ $labels.pod }} <b> é\r\n' };

describe.concurrent('runbooks in the chart', () => {
  test('inline files are mounted as they are, and an edit restarts nothing', async () => {
    const values = { enabled: true, commit: '1234567' };
    const [first, edited] = await Promise.all([
      render({ ...values, files }),
      render({ ...values, files: { 'A.md': 'x' } }),
    ]);
    expect(first.maps[first.volume.configMap.name]).toEqual(files);
    expect(first.config.runbooks).toEqual({ dir: '/runbooks', commit: '1234567' });
    expect(first.pod.spec.containers[0].volumeMounts).toContainEqual({
      name: 'runbooks',
      mountPath: '/runbooks',
      readOnly: true,
    });
    expect(edited.pod).toEqual(first.pod);
  });

  test('an existing ConfigMap is mounted, and by default nothing is', async () => {
    const [existing, none] = await Promise.all([render({ enabled: true, existingConfigMap: 'ours' }), render({})]);
    expect([existing.volume.configMap, Object.keys(existing.maps)]).toEqual([{ name: 'ours' }, ['lookout']]);
    expect([none.volume, none.config.runbooks]).toEqual([undefined, undefined]);
  });

  test.for([
    ['there are no runbooks', { runbooks: { enabled: true } }],
    ['not enabled', { runbooks: { files } }],
    ['Remove one of them', { runbooks: { enabled: true, files, existingConfigMap: 'ours' } }],
    ['is empty', { runbooks: { enabled: true, files: { 'A.md': ' \n' } } }],
    ['no folder or space', { runbooks: { enabled: true, files: { 'A.txt': 'x' } } }],
    ['8 KiB', { runbooks: { enabled: true, files: { 'A.md': 'x'.repeat(8193) } } }],
    ['nothing mounts', { config: { runbooks: { dir: './runbooks' } } }],
  ])('refuses: %s', async ([message, values]) => {
    await expect(helm('template', 'ops', values)).rejects.toThrow(message);
  });
});
