import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { showField } from './fields.ts';
import { render } from './render.ts';

const object = (kind, name) => ({ cluster: 'prod', namespace: 'shop', group: '', kind, name });
const undo = 'kubectl --context prod -n shop rollout undo deployment/api --to-revision=6';

function finding(overrides = {}) {
  return {
    severity: 'critical',
    cause: 'liveness-probe-failing',
    confidence: 'high',
    object: object('Deployment', 'api'),
    affected: [{ ...object('Service', 'api'), symptom: 'has no ready endpoints' }],
    path: [
      { object: object('Service', 'api'), link: 'selects the pods of', evidence: [] },
      { object: object('Deployment', 'api'), link: 'fails its probe', evidence: ['e1'] },
    ],
    title: 'shop/api is restarting: its liveness probe gets 404',
    explanation: 'The probe asks /health; the app answers 404, so the kubelet kills it (6 restarts).',
    change: {
      summary: 'Began 4 min after rollout 7',
      fields: [
        { path: 'spec.template.spec.containers[api].livenessProbe.httpGet.path', from: '/healthz', to: '/health' },
      ],
      evidence: ['e2'],
    },
    evidence: ['e1'],
    remedy: { summary: 'Restore the path, or roll back.', commands: [undo] },
    ...overrides,
  };
}

function report(overrides = {}) {
  return {
    at: '2026-03-01T03:05:00.000Z',
    subject: 'Deployment shop/api',
    alerts: [{ status: 'firing', labels: { alertname: 'KubePodCrashLooping' }, startsAt: '2026-03-01T03:00:00Z' }],
    summary: 'The summary.',
    status: 'concluded',
    findings: [finding()],
    evidence: [
      { id: 'e1', query: 'kubectl -n shop get events', excerpt: 'Unhealthy: 404\nKilling' },
      { id: 'e2', query: 'kubectl -n shop rollout history deployment/api', excerpt: '' },
    ],
    runbooks: [],
    recalled: [],
    ruledOut: ['It was not out of memory.'],
    gaps: [{ source: 'loki', reason: 'Loki is not configured.' }],
    cost: { ms: 41, apiCalls: 9 },
    ...overrides,
  };
}

function reportSaying(text) {
  const change = { summary: text, fields: [{ path: text, from: text, to: null }], evidence: [] };
  const remedy = { summary: text, commands: [text] };
  return report({
    status: 'degraded',
    summary: text,
    subject: text,
    alerts: [{ status: 'firing', labels: { alertname: text } }],
    findings: [finding({ title: text, explanation: text, object: object(text, text), change, remedy })],
    evidence: [{ id: 'e1', query: text, excerpt: text }],
    ruledOut: [text, text],
    gaps: [{ source: text, reason: text }],
  });
}

const pieces = [
  '\x1b[2J',
  '\x1b]0;x\x07',
  '\x1b',
  '\x9b',
  '\r',
  '\b',
  '\0',
  '\u202e',
  '\u2066',
  '\u2028',
  '\nFORGED',
  '```',
  'a',
  ' ',
];
const hostile = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''));

describe('text', () => {
  it('wraps prose, and never a command', () => {
    expect(render(report(), 'text', { width: 72 })).toBe(`\
CRITICAL  shop/api is restarting: its liveness probe gets 404
Cause     The probe asks /health; the app answers 404, so the kubelet
          kills it (6 restarts). [e1]
Change    Began 4 min after rollout 7 [e2]
            containers[api].livenessProbe.httpGet.path:
              /healthz -> /health
Path      Service shop/api selects the pods of
          → Deployment shop/api fails its probe [e1]
Affects   Service shop/api has no ready endpoints
Object    Deployment shop/api in prod (liveness-probe-failing)
Fix       Restore the path, or roll back.
            ${undo}

Alert     KubePodCrashLooping, firing for 5 min
Ruled out It was not out of memory.
Not seen  Loki is not configured.

Evidence
[e1] kubectl -n shop get events
     │ Unhealthy: 404
     │ Killing
[e2] kubectl -n shop rollout history deployment/api

Deployment shop/api · 2026-03-01 03:05:00 UTC · 9 API calls · 41 ms
`);
  });

  it('says the same in colour', () => {
    const coloured = render(report(), 'text', { width: 60, colour: true });
    expect(coloured).toContain('\x1b[31mCRITICAL');
    expect(stripVTControlCharacters(coloured)).toBe(render(report(), 'text', { width: 60 }));
  });

  it.each([
    ['healthy', [], 'HEALTHY   The summary.'],
    ['inconclusive', [], 'INCONCLUSIVE  The summary.'],
    ['degraded', [finding()], 'DEGRADED  The summary.'],
    ['concluded', [finding(), finding()], 'SUMMARY   The summary.'],
  ])('leads a %s report with its summary', (status, findings, line) => {
    expect(render(report({ status, findings }), 'text').split('\n')[0]).toBe(line);
  });

  it('states doubt beside the title', () => {
    expect(render(report({ findings: [finding({ confidence: 'low' })] }), 'text')).toContain('404 (low confidence)\n');
  });

  it('lists every finding first, and says how many it details', () => {
    const findings = Array.from({ length: 40 }, (_, n) => finding({ title: `app-${n} is down` }));
    const text = render(report({ findings }), 'text');
    expect(text.split('\n').slice(2, 42)).toEqual(findings.map(({ title }, n) => `CRITICAL  ${n + 1}. ${title}`));
    expect(text.match(/^Cause/gm)).toHaveLength(25);
    expect(text).toContain('25 of 40 findings');
  });

  it('folds like symptoms, and keeps both ends of a long excerpt', () => {
    const affected = Array.from({ length: 20 }, (_, n) => ({ ...object('Pod', `p${n}`), symptom: 'is not ready' }));
    const excerpt = Array.from({ length: 100 }, (_, n) => `line ${n}`).join('\n');
    const text = render(
      report({ findings: [finding({ affected })], evidence: [{ id: 'e1', query: 'q', excerpt }] }),
      'text',
    );
    expect(text).toContain('Affects   Pod shop/p0 is not ready (and 19 more like it)\n');
    expect(text).toContain('│ line 6\n     │ … 86 more lines …\n     │ line 93\n');
  });
});

describe('a changed field', () => {
  it.each([
    [null, 'x', '(not set)', 'x'],
    ['x', null, 'x', '(removed)'],
    ['db', 'db ', 'db', '"db "'],
    ['', 'db\u200b', '""', '"db\\u200b"'],
    [`${'a'.repeat(300)}1`, `${'a'.repeat(300)}2`, `…${'a'.repeat(30)}1`, `…${'a'.repeat(30)}2`],
  ])('shows how the values differ (%#)', (from, to, shownFrom, shownTo) => {
    expect(showField({ path: 'spec.replicas', from, to })).toEqual({
      path: 'spec.replicas',
      from: shownFrom,
      to: shownTo,
    });
  });
});

describe('Markdown', () => {
  it('puts fields in code and commands in blocks', () => {
    const markdown = render(report(), 'markdown');
    expect(markdown).toMatch(/^## CRITICAL: shop\/api is restarting/);
    expect(markdown).toContain('\n- `containers[api].livenessProbe.httpGet.path`: `/healthz` -> `/health`\n');
    expect(markdown).toContain(`**Fix:** Restore the path, or roll back.\n\n\`\`\`sh\n${undo}\n\`\`\``);
  });

  it.each([
    ['<img src=x> &amp;', '&lt;img src=x&gt; &amp;amp;'],
    ['![a](b) *c* _d_ `e` DB_HOST', '!\\[a\\](b) \\*c\\* \\_d\\_ \\`e\\` DB_HOST'],
    ['see http://evil.test @here', 'see `http://evil.test` `@here`'],
    ['@a`<b>', '`` @a`<b> ``'],
    ['1. a\n# b', '1\\. a \\# b'],
  ])('shows %j as text', (summary, shown) => {
    expect(render(report({ status: 'healthy', summary }), 'markdown').split('\n')[0]).toBe(`**HEALTHY:** ${shown}`);
  });

  it('fences an excerpt with more backticks than it holds', () => {
    expect(render(reportSaying('````\n<b>'), 'markdown')).toContain('`````text\n````\n<b>\n`````\n');
  });
});

describe('cluster text', () => {
  it.each(['text', 'markdown', 'json'])('puts no control or direction character in %s', (format) => {
    fc.assert(
      fc.property(hostile, (text) => {
        expect(render(reportSaying(text), format)).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}\u2028]/u);
      }),
    );
  });

  it('cannot start a line of the text report', () => {
    expect(render(reportSaying('a\nFORGED\rFORGED\u2028FORGED'), 'text', { width: 40 })).not.toMatch(/^FORGED/m);
  });

  it('survives JSON unchanged', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        expect(JSON.parse(render(reportSaying(text), 'json'))).toEqual(reportSaying(text));
      }),
    );
  });
});
