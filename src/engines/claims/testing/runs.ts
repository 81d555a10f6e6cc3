import type { Evidence, Finding, Report } from '../../../domain/report.ts';
import type { Answer, RunStep, Trajectory } from '../../../domain/runs.ts';
import { briefOf } from '../../brief.ts';

const at = '2026-03-01T03:05:00.000Z';

export function seen(id: string, query: string, excerpt: string, source = 'kubernetes'): Evidence {
  return { id, source, query, at, excerpt };
}

export function proved(overrides: Partial<Finding> = {}): Finding {
  return {
    fingerprint: 'f1',
    severity: 'critical',
    cause: 'oom-killed',
    confidence: 'high',
    origin: 'analyzer',
    object: { cluster: 'prod', namespace: 'shop', group: 'apps', kind: 'Deployment', name: 'api' },
    affected: [],
    path: [],
    title: 'shop/api runs out of memory',
    explanation: 'It passes its limit.',
    change: null,
    evidence: ['e1'],
    remedy: { summary: 'Raise the limit.', commands: [] },
    ...overrides,
  };
}

export function reportWith(overrides: Partial<Report> = {}): Report {
  return {
    schema: 1,
    id: 'r1',
    at,
    revision: 1,
    final: true,
    subject: 'namespace shop',
    alerts: [],
    summary: 'No cause found in namespace shop.',
    status: 'inconclusive',
    findings: [],
    evidence: [],
    runbooks: [],
    recalled: [],
    ruledOut: [],
    gaps: [],
    cost: { ms: 40, apiCalls: 9, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
    ...overrides,
  };
}

export function toolStep(id: string, input: unknown = {}): RunStep {
  const call = { id: `call-${id}`, name: 'logs', arguments: JSON.stringify(input) };
  return { type: 'tool', call, outcome: 'ok', told: '', evidence: [id], ms: 1 };
}

export function runOn(report: Report, answer: Answer, overrides: Partial<Trajectory> = {}): Trajectory {
  return {
    format: 'lookout-run',
    version: 1,
    id: 'run-1',
    at,
    engine: 'built-in',
    model: 'qwen',
    brief: briefOf(report),
    steps: [],
    evidence: [],
    usage: { modelCalls: 2, toolCalls: 1, inputTokens: 900, outputTokens: 80, ms: 60 },
    ending: { state: 'answered', answer },
    ...overrides,
  };
}
