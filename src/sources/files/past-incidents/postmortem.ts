import { basename } from 'node:path';
import { isFields } from '../../../domain/json.ts';
import type { PastRecord } from '../../../domain/past-incidents.ts';
import { parseYaml } from '../yaml.ts';
import { fieldsOf, isField } from './fields.ts';

type Pair = [label: string, value: unknown];

interface Section {
  heading: string;
  level: number;
  lines: string[];
}

const frontMatter = /^\s*---[ \t]*\n([\s\S]*?\n)?(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const longestLabelledLine = 4000;
/** Deeper than any `#` heading, so that it never ends the section that it stands in. */
const boldLevel = 7;

function withoutMarkup(line: string): string {
  return line
    .replace(/^\s*(?:>\s*)*(?:[-*+]\s+)?/, '')
    .replace(/!?\[([^[\]]{0,300})\]\([^()]{0,500}\)/g, '$1')
    .replace(/\*\*|`/g, '')
    .trim();
}

function headingAt(line: string, next: string): Omit<Section, 'lines'> | undefined {
  if (line.length > 300) return undefined;
  const [, marks, heading] = /^ {0,3}(#{1,6})\s*([^#\s].*?)[\s#]*$/.exec(line) ?? [];
  if (marks && heading) return { heading: withoutMarkup(heading), level: marks.length };
  const underline = /^(?:={3,}|-{3,})\s*$/.test(next);
  if (underline && isField(line)) return { heading: withoutMarkup(line), level: next.startsWith('=') ? 1 : 2 };
  if (underline && line.trim() && next.startsWith('=')) return { heading: withoutMarkup(line), level: 1 };
  return /^\s*(\*\*|__)[^*_]+\1:?\s*$/.test(line) && isField(line) ? { heading: line, level: boldLevel } : undefined;
}

/** `**Date:** 2026-03-02`, or a table's row of two cells. */
function labelled(line: string): Pair[] {
  if (line.length > longestLabelledLine) return [];
  const text = withoutMarkup(line);
  const [, label, value] = /^\|([^|]{1,40})\|([^|]+)\|$/.exec(text) ?? /^([^:|]{1,40}):(.+)$/.exec(text) ?? [];
  return label && isField(label) ? [[label, value]] : [];
}

function outline(body: string): { sections: Section[]; pairs: Pair[] } {
  const lines = body.replace(/<!--[\s\S]*?(?:-->|$)/g, '').split('\n');
  const sections: Section[] = [];
  const pairs: Pair[] = [];
  let open: Section[] = [];
  let fenced = false;
  for (const [at, line] of lines.entries()) {
    const fence = /^\s*(```|~~~)/.test(line);
    if (fence) fenced = !fenced;
    if (fence || /^[-=*]{3,}\s*$/.test(line)) continue;
    const heading = fenced ? undefined : headingAt(line, lines[at + 1] ?? '');
    if (heading) {
      const section: Section = { ...heading, lines: [] };
      open = [...open.filter(({ level }) => level < heading.level), section];
      sections.push(section);
    }
    if (!fenced) pairs.push(...labelled(heading?.heading ?? line));
    // A subsection belongs to the nearest section that is a field.
    if (!heading && line.trim()) open.findLast((each) => isField(each.heading))?.lines.push(withoutMarkup(line));
  }
  return { sections, pairs };
}

/** One incident for each file. Front matter comes before headings, and those before `Label: value` lines. */
export function fromPostmortem(text: string, file: string): PastRecord[] {
  const [head = '', yaml = ''] = frontMatter.exec(text) ?? [];
  const front = parseYaml(yaml);
  if ('fault' in front) return [{ file, line: 1, reason: `its front matter is not valid YAML: ${front.fault}` }];
  const { sections, pairs } = outline(text.slice(head.length));
  const [first] = sections;
  const titled = first && !isField(first.heading, 'cause') && (first.level === 1 || !isField(first.heading));
  const title = titled ? first.heading.replace(/^(post-?mortem|incident( report)?|rca)\s*[:–—-]\s*/i, '') : undefined;
  const fields = fieldsOf([
    ...(isFields(front.value) ? Object.entries(front.value) : []),
    ...pairs.filter(([label]) => /^title$/i.test(label.trim())),
    ['title', title],
    ...sections.map(({ heading, lines }): Pair => [heading, lines.join('\n')]),
    ...pairs,
    ['resolvedAt', /\d{4}-\d\d-\d\d/.exec(`${basename(file)} ${title}`)?.[0]],
  ]);
  return [{ file, line: 1, fields }];
}
