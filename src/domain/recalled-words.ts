import type { Recalled } from './memory.ts';
import type { Report } from './report.ts';
import { clip, duration, sentence } from './text.ts';

function times(n: number): string {
  return n === 1 ? 'once' : `${n} times`;
}

function fixLines({ fixes, recovery }: Recalled): string[] {
  return fixes.flatMap(({ summary, worked, failed }) => {
    if (worked === 0) return failed > 0 ? [`Did not help: ${summary}`] : [];
    if (failed > 0) return [`Helped ${worked} of ${worked + failed} times: ${summary}`];
    return recovery ? [] : [`Fixed by: ${summary}`];
  });
}

/** An entry in words, for people and models alike. The first line says most. */
export function recalledLines(entry: Recalled, { at, findings }: Pick<Report, 'at' | 'findings'>): string[] {
  const { role, standing, count, object, by, recovery } = entry;
  const ago = `${duration(Date.parse(at) - Date.parse(entry.lastSeen))} ago`;
  const text = sentence(clip(entry.text, role === 'note' ? 500 : 300));
  if (role === 'note') return [`${text} (${by ? `${by}, ` : ''}${ago})`];
  const where = object && !entry.title.includes(object.name) ? ` (${object.name})` : '';
  const title = sentence(`${clip(entry.title)}${where}`);
  const when = count <= 1 ? `Once, ${ago}` : `${times(count)}, last ${ago}`;
  if (standing === 'wrong') return [`${when}, and marked wrong${by ? ` by ${by}` : ''}: ${title}`];
  const recovered = recovery ? ` ${sentence(recovery)}` : '';
  if (role === 'counter-example') return [`${when}, the cause was another: ${title}${recovered}`];
  const lead = entry.fingerprint === findings[0]?.fingerprint ? `${when}.` : `${when}: ${title}`;
  const vouched = {
    confirmed: `Confirmed${by ? ` by ${by}` : ''}.`,
    corrected: `Corrected${by ? ` by ${by}` : ''}: ${text}`,
  };
  return [
    `${lead}${recovered}`,
    ...(standing === 'corrected' ? [vouched.corrected] : []),
    ...(standing !== 'corrected' && entry.origin === 'import' && entry.text ? [text] : []),
    ...fixLines(entry).slice(0, 3),
    ...(standing === 'confirmed' && entry.origin === 'incident' ? [vouched.confirmed] : []),
  ];
}
