export const hostile =
  '@room <!channel> <at>Everyone</at> <img src=x> **bold** [click](https://evil.example) {{DATE(x)}}';
export const undo = 'kubectl -n shop rollout undo deploy/api --to-revision=6';
export const settings = { links: [], repositories: [], prefix: '[SRE]', interactive: true };

export function finding(changes = {}) {
  return {
    fingerprint: 'probe',
    severity: 'critical',
    cause: 'liveness-probe-failing',
    confidence: 'high',
    origin: 'analyzer',
    object: { cluster: 'prod', namespace: 'shop', group: 'apps', kind: 'Deployment', name: 'api' },
    affected: [],
    path: [],
    title: 'api is restarting',
    explanation: 'The probe asks /health and gets 404.',
    change: {
      at: '2026-01-01T09:56:00Z',
      summary: 'Began 4 min after rollout 7',
      fields: [{ path: 'spec.template.spec.probe.path', from: '/healthz', to: '/health' }],
      commit: 'abc1234def',
      evidence: ['e2'],
    },
    evidence: ['e1'],
    remedy: { summary: 'Roll back.', commands: [undo] },
    ...changes,
  };
}

export function report(changes = {}) {
  return {
    at: '2026-01-01T10:00:00Z',
    revision: 1,
    subject: 'Deployment shop/api',
    summary: 'The summary.',
    status: 'concluded',
    findings: [finding()],
    evidence: [
      { id: 'e1', source: 'logs', query: 'kubectl logs api', excerpt: 'starting\nGET /health failed: 404\nbye' },
      {
        id: 'e2',
        source: 'kubernetes',
        query: 'kubectl -n argocd get application.argoproj.io/store -o yaml',
        excerpt: '',
      },
    ],
    ...{ alerts: [], runbooks: [], recalled: [], ruledOut: [], gaps: [] },
    ...changes,
  };
}

export function incident(changes = {}) {
  const at = '2026-01-01T10:00:00.000Z';
  const times = { openedAt: at, updatedAt: at, resolvedAt: null };
  return { id: 'i1', cluster: 'prod', subject: 'Deployment shop/api', alerts: [], episodes: 1, ...times, ...changes };
}

/** The card as a person reads it. */
export function read({ headline, parts }) {
  const lines = parts.map(({ label, spans, block }) => {
    const words = spans.map((span) => span.code ?? span).join('');
    return `${label ? `${label}: ` : ''}${words}${block ? `\n  ${block}` : ''}`;
  });
  return [headline, ...lines].join('\n');
}
