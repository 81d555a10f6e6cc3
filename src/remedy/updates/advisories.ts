import { advisoryIds, plain } from './markup.ts';
import type { Remark } from './notes.ts';

/**
 * The advisories that Renovate puts between its table and the release notes. GitHub's have their id as a heading, and
 * OSV's have it on the line below one. An id further down is only a reference, perhaps to another flaw.
 */
export function advisoriesIn(lines: readonly string[]): Remark[] {
  const found = lines.flatMap((line, at): Remark[] => {
    const above = lines[at - 1] ?? '';
    const text = plain(line.replace(/^#+ /, ''));
    const ids = advisoryIds(line);
    if (!ids.some((id) => text.startsWith(id))) return [];
    if (line.startsWith('#')) return [{ topic: 'security', text, ids }];
    const isOsv = above.startsWith('### ') && lines[at + 1] === '<details>';
    return isOsv ? [{ topic: 'security', text: `${plain(above.slice(4))}: ${text}`, ids }] : [];
  });
  return [...new Map(found.map((remark) => [remark.text, remark])).values()];
}
