import { LookoutError } from '../../domain/errors.ts';
import { didYouMean } from '../../domain/near.ts';
import { clip } from '../../domain/text.ts';
import type { AuditRule } from './check.ts';
import { auditChecks } from './checks/registry.ts';
import { driftRules } from './drift/rules.ts';
import type { AuditSettings } from './settings.ts';

export const gitCheck = 'git-drift';
export const clustersCheck = 'cluster-drift';

export const rules: readonly (AuditRule & { check: string })[] = [
  ...auditChecks.flatMap(({ name, rules: own }) => own.map((rule) => ({ ...rule, check: name }))),
  ...driftRules.map((rule) => ({ ...rule, check: rule.id.startsWith('cluster-') ? clustersCheck : gitCheck })),
];

export const checkNames = [...auditChecks.map(({ name }) => name), gitCheck, clustersCheck];

export function ruleNamed(id: string): (typeof rules)[number] | undefined {
  return rules.find((rule) => rule.id === id);
}

/** All of them when none is named. Throws on a name that no check has. */
export function chooseChecks(named: readonly string[] = []): string[] {
  const wanted = named.map((name) => name.trim().toLowerCase());
  const stray = wanted.find((name) => !checkNames.includes(name));
  if (stray === undefined) return checkNames.filter((name) => wanted.length === 0 || wanted.includes(name));
  const owner = ruleNamed(stray)?.check;
  throw new LookoutError('input', {
    message: `There is no check "${clip(stray, 60)}".`,
    hint: owner
      ? `It is a rule of the check ${owner}.`
      : (didYouMean(stray, checkNames) ?? `The checks are: ${checkNames.join(', ')}.`),
  });
}

/** Throws on a rule, or with `clusters` configured on a compared cluster, that does not exist. */
export function checkSettings({ exceptions = [], compare = [] }: AuditSettings, clusters: readonly string[]): void {
  const ids = rules.map(({ id }) => id);
  for (const [at, { rule }] of exceptions.entries()) {
    if (ids.includes(rule)) continue;
    throw new LookoutError('input', {
      message: `In the configuration, audit.exceptions[${at}].rule is "${clip(rule, 60)}", which is no rule.`,
      hint: didYouMean(rule, ids) ?? 'docs/audit-rules.md lists them.',
    });
  }
  const stray = compare.flat().find((name) => !clusters.includes(name));
  if (stray === undefined || clusters.length === 0) return;
  throw new LookoutError('input', {
    message: `In the configuration, audit.compare names "${clip(stray, 60)}", which is not under "clusters".`,
    hint: didYouMean(stray, clusters) ?? `The clusters are: ${clusters.join(', ')}.`,
  });
}
