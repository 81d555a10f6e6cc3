import { stat } from 'node:fs/promises';
import { LookoutError } from '../../domain/errors.ts';
import { type Fields, isFields } from '../../domain/json.ts';
import type { Rule } from '../../domain/signals.ts';
import { clip, count } from '../../domain/text.ts';
import { parseContents } from './documents.ts';
import { filesUnder } from './folder.ts';
import { readText } from './text.ts';

const MAX_RULES = 5000;
const reading = { what: 'rule file', maxBytes: 16 * 2 ** 20, whenTooLarge: 'Review it in parts.' };
const unitSeconds: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000 };

/** The rules in rule files and PrometheusRule objects: files, folders or `-`. A folder may hold other things too. */
export async function readRuleFiles(paths: readonly string[]): Promise<Rule[]> {
  const rules: Rule[] = [];
  for (const path of new Set(paths)) {
    const isFolder = path !== '-' && (await stat(path).catch(() => undefined))?.isDirectory();
    const before = rules.length;
    for (const file of isFolder ? await filesUnder(path) : [path]) {
      for (const rule of await rulesIn(file)) rules.push(rule);
      if (rules.length > MAX_RULES) {
        throw refusal(`There are more than the limit of ${count(MAX_RULES, 'rule')}.`, 'Review them in parts.');
      }
    }
    if (rules.length === before) {
      throw refusal(`${labelOf(path)} holds no rules.`, 'Give a Prometheus rule file ("groups:") or a PrometheusRule.');
    }
  }
  return rules;
}

function refusal(message: string, hint: string): LookoutError {
  return new LookoutError('input', { message, hint });
}

function labelOf(path: string): string {
  return path === '-' ? 'Standard input' : JSON.stringify(path);
}

async function rulesIn(path: string): Promise<Rule[]> {
  const text = await readText(path, reading);
  if (!/\bgroups\b/.test(text)) return [];
  const label = labelOf(path);
  const { documents } = await parseContents(text, label).catch((error: unknown) => {
    if (!(error instanceof LookoutError)) throw error;
    throw refusal(error.message.replace(/ Fix it there.*/, ''), 'Fix it there; render a Helm template first.');
  });
  return documents.flatMap(groupsOf).flatMap((group) => {
    const name = String(group.name ?? '');
    const entries = Array.isArray(group.rules) ? group.rules : [];
    return entries.map((entry, at) => ruleOf(entry, group, `${label}: rule ${at + 1} of group "${clip(name, 80)}"`));
  });
}

function groupsOf(document: unknown): Fields[] {
  if (Array.isArray(document)) return document.flatMap(groupsOf);
  if (!isFields(document)) return [];
  if (Array.isArray(document.items)) return groupsOf(document.items);
  const { groups } = isFields(document.spec) ? document.spec : document;
  return Array.isArray(groups) ? groups.filter(isFields) : [];
}

function ruleOf(entry: unknown, group: Fields, place: string): Rule {
  const fields = isFields(entry) ? entry : {};
  const name = fields.alert ?? fields.record;
  const { expr } = fields;
  if (!isText(name) || !isText(expr)) {
    throw refusal(
      `${place} has no ${isText(name) ? '"expr"' : '"alert" or "record"'}.`,
      'Check its keys and indentation.',
    );
  }
  const labels = { ...(isFields(group.labels) && group.labels), ...(isFields(fields.labels) && fields.labels) };
  return {
    type: name === fields.alert ? 'alerting' : 'recording',
    name: String(name),
    group: String(group.name ?? ''),
    expr: String(expr),
    forSeconds: secondsOf(fields, 'for', place),
    keepFiringForSeconds: secondsOf(fields, 'keep_firing_for', place),
    intervalSeconds: secondsOf(group, 'interval', place) || 60,
    labels: Object.fromEntries(Object.entries(labels).map(([label, value]) => [label, String(value)])),
  };
}

function isText(value: unknown): value is string | number {
  return typeof value === 'number' || (typeof value === 'string' && value.trim() !== '');
}

function secondsOf(fields: Fields, key: string, place: string): number {
  const text = String(fields[key] ?? '').trim();
  if (!/^(0|(\d+(ms|[smhdwy]))*)$/.test(text)) {
    throw refusal(`${place} has "${key}: ${clip(text, 40)}", which is no duration.`, 'Write it like 90s, 5m or 1h30m.');
  }
  const parts = [...text.matchAll(/(\d+)(ms|[smhdwy])/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (unitSeconds[unit] ?? 0), 0);
}
