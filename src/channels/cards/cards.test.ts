import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { alertmanagerSender } from '../alertmanager.ts';
import { linksFor } from '../links.ts';
import { teamsSender } from '../teams.ts';
import { fakeMatrixReceiver, fakeTeams } from '../testing/receivers.ts';
import { finding, hostile, incident, read, report, settings, undo } from '../testing/reports.ts';
import { fitCard } from './fit.ts';
import { firstCard, replyCard, waitingCard } from './incident.ts';

const told = (changes = {}) => ({ event: 'report', incident: incident(), report: report(changes) });
const claims = [
  { text: 'The app answers 404 at /health.', evidence: ['e1'], verified: true },
  { text: 'It is DNS.', evidence: [], verified: false },
];
const model = { run: 'r1', name: 'qwen', state: 'answered', claims, dropped: 0 };
const waiting = (given) => ({ ...model, state: 'waiting', waitingFor: { call: 'c1', tool: 'run', arguments: given } });

describe('a card', () => {
  it('says what is broken, why, what changed and what to do, and then why to trust it', () => {
    const card = firstCard(told({ gaps: [{ source: 'prometheus', reason: 'Prometheus did not answer.' }] }), settings);
    expect(read(card).split('\n')).toEqual([
      '[SRE] api is restarting · prod/shop',
      'Cause: The probe asks /health and gets 404.',
      'Change: Began 4 min after rollout 7 · probe.path: /healthz → /health',
      'Fix: Roll back.',
      `  ${undo}`,
      'Evidence: logs',
      '  GET /health failed: 404',
      'Not seen: Prometheus did not answer.',
    ]);
    expect(card.actions.map(({ action }) => action.right)).toEqual([true, false]);
    expect(firstCard(told(), { ...settings, interactive: false }).actions).toEqual([]);
  });

  it("marks a model's finding and fix as a model's", () => {
    const text = read(
      firstCard(told({ model, findings: [finding({ origin: 'model', confidence: 'low' })] }), settings),
    );
    expect(text).toContain("api is restarting (a model's suggestion, low confidence)");
    expect(text).toContain('its reasoning is unchecked. The app answers 404 at /health. [e1]');
    expect(text).toContain("Model's fix: Roll back.");
    expect(text).toContain('Unverified: It is DNS.');
  });

  it('answers a question with the line that each citation rests on', () => {
    const text = read(replyCard(told({ model: { ...model, question: 'Why?' } }), settings));
    expect(text).toMatch(/^\[SRE\] Answer: Why\?\nModel: qwen says this/);
    expect(text).toContain('[e1]: kubectl logs api\n  GET /health failed: 404');
  });

  it('leads a morning report with what is new', () => {
    const morning = { alerts: [], noisy: [], logErrors: [], omitted: { alerts: 0, logErrors: 0 } };
    const findings = [finding({ title: 'old', sweep: { state: 'open' } }), finding({ sweep: { state: 'new' } })];
    const card = firstCard(told({ morning, findings, subject: 'the cluster' }), settings);
    expect(read(card).split('\n')).toEqual([
      '[SRE] Sweep of the cluster: 1 new, 1 still open · prod',
      'Summary: The summary.',
      'New: api is restarting · prod/shop. Roll back.',
      'Still open: old',
    ]);
    expect(card.actions).toEqual([]);
  });

  it('shows a waiting call exactly, and offers no approval of one that was cut', () => {
    const card = waitingCard(told({ model: waiting('{"a":"x\u202e\u200dy"}') }), settings);
    expect(card.parts[0].block).toBe('run {"a":"x\\u{202e}\\u{200d}y"}');
    expect(card.actions[0].action).toEqual({ type: 'approval', subject: 'r1:c1', approve: true });
    const long = waitingCard(told({ model: waiting('x'.repeat(9000)) }), settings);
    const fitted = fitCard(
      long,
      (each) => each,
      (each) => read(each).length < 3000,
    );
    expect(fitted.actions.map(({ text }) => text)).toEqual(['Deny']);
  });

  it('loses the evidence before the fix', () => {
    const gaps = [{ source: 'kubernetes', reason: 'x'.repeat(200) }];
    const text = fitCard(firstCard(told({ gaps }), settings), read, ({ length }) => length < 300);
    expect(text).toContain(undo);
    expect(text).toMatch(/Left out to fit: Evidence and Not seen\.$/);
  });
});

describe.each([
  ['Teams', fakeTeams, teamsSender],
  ['an Alertmanager-format receiver', fakeMatrixReceiver, alertmanagerSender],
])('%s', (_, fake, sender) => {
  async function shown(card) {
    const service = fake();
    expect(await sender(service)(card, { id: 'm1', notification: told() })).toEqual({ outcome: 'sent' });
    expect(service.shown).toHaveLength(1);
    return { ...service.shown[0], text: service.shown[0].text.replaceAll('\u200b', '') };
  }

  it('shows a hostile log line as text', async () => {
    const evidence = [{ id: 'e1', source: 'logs', excerpt: hostile.replace('@room', '@ro\u200bom') }];
    expect(await shown(firstCard(told({ evidence }), settings))).toMatchObject({
      text: expect.stringContaining(hostile),
      markup: false,
    });
  });

  it('shows any card, and says so if a word of it is missing', async () => {
    const text = fc
      .tuple(fc.constantFrom('a', '"', '&', '😀', hostile), fc.constantFrom(1, 30, 400, 6000))
      .map(([unit, times]) => unit.repeat(Math.min(times, 8000 / unit.length)));
    const part = fc.record({ spans: fc.array(text, { maxLength: 2 }), block: text, expendable: fc.nat(3) });
    const cards = fc.record({ headline: text, parts: fc.array(part, { maxLength: 6 }) });
    const property = fc.asyncProperty(cards, async (card) => {
      const { text, markup } = await shown({ tone: 'info', links: [], actions: [], ...card });
      const whole = [card.headline, ...card.parts.flatMap(({ spans, block }) => [...spans, block])].join('');
      expect(markup).toBe(false);
      expect(text.replaceAll('\n', '') === whole).toBe(!/(Left out|Shortened) to fit/.test(text));
    });
    await fc.assert(property, { numRuns: 15 });
  });
});

it('fits any card to any limit that holds a headline', () => {
  const text = fc.nat(3000).map((length) => 'x'.repeat(length));
  const parts = fc.array(fc.record({ label: text, spans: fc.array(text), expendable: fc.nat(2) }), { maxLength: 60 });
  const property = fc.property(text, parts, fc.integer({ min: 160, max: 9000 }), (headline, parts, limit) => {
    const card = { headline, parts, links: [], actions: [] };
    const fitted = fitCard(card, read, ({ length }) => length <= limit);
    expect(fitted.length).toBeLessThanOrEqual(limit);
    expect(fitted === read(card)).toBe(!/to fit/.test(fitted));
  });
  fc.assert(property, { numRuns: 40 });
});

describe('links', () => {
  const links = [
    { text: 'Grafana', url: 'https://g.example/d?ns={namespace}&from={from}&to={to}' },
    { text: 'Argo CD', url: 'https://argo.example/applications/{app}' },
    { text: 'Console', url: 'https://c.example/{name}/x', clusters: ['prod'] },
    { text: 'Elsewhere', url: 'https://d.example/', clusters: ['edge'] },
  ];
  const repositories = [{ name: 'x', url: 'https://git.example/shop/deploy.git' }];
  const urls = (found, rest = {}) =>
    linksFor(incident(), found, { links, repositories, ...rest }).map(({ url }) => url);

  it('lead to the page, the commit and each template that has its values', () => {
    expect(urls(report(), { publicUrl: 'https://lookout.example/' })).toEqual([
      'https://lookout.example/incidents/i1',
      'https://git.example/shop/deploy/commit/abc1234def',
      `https://g.example/d?ns=shop&from=${Date.parse('2026-01-01T09:26Z')}&to=${Date.parse('2026-01-01T10:30Z')}`,
      'https://argo.example/applications/store',
      'https://c.example/api/x',
    ]);
    expect(urls(null)).toEqual([]);
  });

  it.each([
    ['../a?b#(c)|@room', ['https://c.example/..%2Fa%3Fb%23%28c%29%7C%40room/x']],
    ['..', []],
    ['\ud800', []],
  ])('keep the name %j within its place', (name, expected) => {
    expect(urls(report({ findings: [finding({ change: null, object: { name } })] }))).toEqual(expected);
  });
});

it('names the cluster in a headline that no finding gives', () => {
  const morning = { since: '2026-01-01T00:00:00Z', resolved: [], alerts: [], noisy: [], logErrors: [], omitted: {} };
  const headline = (changes) =>
    firstCard({ event: 'report', incident: incident(), report: report(changes) }, settings).headline;
  expect(headline({ findings: [], status: 'inconclusive' })).toBe('[SRE] Deployment shop/api: No cause proven · prod');
  expect(headline({ subject: 'the cluster', morning })).toBe('[SRE] Sweep of the cluster: 0 new, 1 still open · prod');
});
