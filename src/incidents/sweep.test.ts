import { describe, expect, it } from 'vitest';
import { render } from '../channels/render/render.ts';
import { ago, blocking, crashing, NOW, pod, running } from '../diagnose/testing/cluster.ts';
import { Gate } from '../evidence/gate.ts';
import { sourceOf } from '../sources/files/objects.ts';
import { sweep } from './sweep.ts';

const spec = { containers: [{ name: 'app', image: 'app:1' }] };
const well = (name, more?) => pod(name, spec, { app: running() }, more);
const starved = (name) => pod(name, spec, { app: crashing(137, 'OOMKilled') });

function sweepOf(objects, before = [], { wrap = (source) => source, now = NOW } = {}) {
  return sweep(new Gate({ cluster: wrap(sourceOf(objects, { complete: true, now })) }), undefined, before);
}

describe('sweep', () => {
  it('tells new, still open and resolved apart', async () => {
    const first = await sweepOf([starved('a'), starved('b'), well('c')]);
    const { report, open } = await sweepOf([well('a'), starved('b'), starved('c')], first.open, { now: NOW + 60_000 });
    expect(report.findings.map((finding) => [finding.object.name, finding.sweep])).toEqual([
      ['b', { state: 'open', firstSeen: first.report.at }],
      ['c', { state: 'new', firstSeen: report.at }],
    ]);
    expect(report.resolved).toMatchObject([{ object: { name: 'a' }, cause: 'oom-killed' }]);
    expect(open.map(({ object }) => object.name)).toEqual(['b', 'c']);
    expect(render(report, 'text')).toMatch(
      /1 new, 1 still open, 1 resolved.*Still open: .*60 s ago.*New: .*Resolved /s,
    );
  });

  it.each(['failed', 'forbidden', 'left-out'])('resolves nothing while the pods are %s', async (obstacle) => {
    const first = await sweepOf([starved('a')]);
    const blind = await sweepOf([well('a')], first.open, { wrap: blocking(obstacle, 'Pod') });
    expect(blind.report.resolved).toEqual([]);
    expect(blind.report.status).toBe(obstacle === 'failed' ? 'degraded' : 'inconclusive');
    expect(blind.report.gaps[0].reason).toContain('1 earlier finding could not be checked');
    expect((await sweepOf([starved('a')], blind.open)).report.findings[0].sweep.state).toBe('open');
    expect((await sweepOf([well('a')], blind.open)).report.resolved).toHaveLength(1);
  });

  it('is not held up by a kind that was forbidden all along', async () => {
    const wrap = blocking('forbidden', 'CronJob');
    const first = await sweepOf([starved('a')], [], { wrap });
    expect((await sweepOf([well('a')], first.open, { wrap })).report.resolved).toHaveLength(1);
  });

  it('reads the logs of the 50 newest workloads that look well, and says how many it left', async () => {
    const read = new Set();
    const wrap = (source) => ({
      ...source,
      logs: (query, ...rest) => read.add(query.pod) && source.logs(query, ...rest),
    });
    const pods = Array.from({ length: 53 }, (_, n) =>
      well(`p${n}`, { metadata: { creationTimestamp: ago(9000 - n) } }),
    );
    const { report } = await sweepOf(pods, [], { wrap });
    expect(pods.map(({ metadata }) => metadata.name).filter((name) => !read.has(name))).toEqual(['p0', 'p1', 'p2']);
    expect(report.status).toBe('healthy');
    expect(report.gaps).toContainEqual({
      source: 'kubernetes',
      reason: expect.stringContaining('logs of 3 workloads'),
    });
  });
});
