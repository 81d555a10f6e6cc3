import type { Report } from '../domain/report.ts';
import { highestNumber, shiftPlaceholders } from '../evidence/redact/placeholders.ts';

type Cited = Pick<Report, 'findings' | 'model' | 'evidence'>;

/** Renames evidence wherever it is cited, in the order in which a reader meets it. */
function recite({ findings, model }: Cited, rename: (id: string) => string): Omit<Cited, 'evidence'> {
  const cite = <T extends { evidence: string[] }>(part: T): T => ({ ...part, evidence: part.evidence.map(rename) });
  return {
    ...(model && { model: { ...model, claims: model.claims.map(cite) } }),
    findings: findings.map((finding) => ({
      ...cite(finding),
      change: finding.change && cite(finding.change),
      path: finding.path.map(cite),
    })),
  };
}

/** The ids of the evidence that nothing cites. */
export function uncited(report: Cited): string[] {
  const ids = new Set(report.evidence.map(({ id }) => id));
  recite(report, (id) => {
    ids.delete(id);
    return id;
  });
  return [...ids];
}

/**
 * Gives each report evidence ids and placeholders that no other has: `[redacted-1]` in two clusters is two secrets.
 * Evidence whose query does not name its cluster says it in the excerpt.
 */
export function keptApart<T extends { cluster: string; value: Report }>(answers: readonly T[]): T[] {
  let taken = 0;
  return answers.map((answer, at) => {
    const json = JSON.stringify(answer.value);
    const highest = highestNumber(json);
    const report: Report = highest > 0 ? JSON.parse(shiftPlaceholders(json, taken)) : answer.value;
    taken += highest;
    const rename = (id: string): string => `${at}/${id}`;
    const evidence = report.evidence.map((entry) => ({
      ...entry,
      id: rename(entry.id),
      excerpt:
        entry.source === 'docs' || entry.query.includes(' --context ')
          ? entry.excerpt
          : `In ${answer.cluster}:\n${entry.excerpt}`,
    }));
    return { ...answer, value: { ...report, ...recite(report, rename), evidence } };
  });
}

/** Only the evidence that is cited or in `also`, numbered from e1. */
export function renumbered(report: Cited, also: readonly string[]): Cited {
  const names = new Map<string, string>();
  function rename(id: string): string {
    const name = names.get(id) ?? `e${names.size + 1}`;
    names.set(id, name);
    return name;
  }
  const cited = recite(report, rename);
  for (const id of also) rename(id);
  const entries = new Map(report.evidence.map((entry) => [entry.id, entry]));
  const evidence = [...names].flatMap(([old, id]) => {
    const entry = entries.get(old);
    return entry ? [{ ...entry, id }] : [];
  });
  return { ...cited, evidence };
}
