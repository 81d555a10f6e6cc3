export interface Section {
  heading: string;
  lines: [number, number];
  text: string;
}

interface Heading {
  level: number;
  title: string;
}

/** In characters. A longer section is cut at its next paragraph, and at twice this at its next unindented line. */
const usualLength = 1500;
const underlines = '=-~^';

function headingAt(lines: readonly string[], at: number): (Heading & { height: number }) | undefined {
  const [line = '', next = ''] = [lines[at], lines[at + 1]];
  if (line.length > 300) return undefined;
  const marked = /^ {0,3}(#{1,6}|={1,6})\s+(\S.*)$/.exec(line);
  if (marked) return { level: marked[1]?.length ?? 1, title: marked[2]?.replace(/[\s#]+$/, '') ?? '', height: 1 };
  const mark = /^([=\-~^])\1{2,}\s*$/.exec(next)?.[1];
  const standsAlone = /^[\p{L}\d]/u.test(line) && !/[\p{L}\d]/u.test(lines[at - 1] ?? '');
  const opensCode = mark === '~' && next.trim().length < line.trim().length;
  return mark && standsAlone && !opensCode
    ? { level: underlines.indexOf(mark) + 1, title: line.trim(), height: 2 }
    : undefined;
}

/** What a reader of the page does not see is blanked, so that every line keeps its number. */
function visible(text: string): { lines: string[]; title: string | undefined } {
  const blank = (hidden: string): string => hidden.replace(/[^\n]/g, '');
  const front = /^\s*---[ \t]*\n(?=[\w#])[\s\S]*?\n---[ \t]*(?=\n|$)/.exec(text)?.[0] ?? '';
  const title = /^title:[ \t]*["']?(.*?)["']?$/im.exec(front)?.[1];
  const body = blank(front) + text.slice(front.length);
  const lines = body.replace(/^ {0,3}<!--[\s\S]*?(?:-->|(?![\s\S]))/gm, blank).split('\n');
  return { lines: lines.map((line) => line.trimEnd()), title };
}

/** What ends the block that this line opens. Code has no headings, and a key cut in two would get past redaction. */
function closerOf(line: string): string | undefined {
  if (line.includes('-----BEGIN') && !line.includes('-----END')) return '-----END';
  return /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
}

/** Markdown, reStructuredText, AsciiDoc or plain text, by heading. */
export function sectionsOf(text: string): Section[] {
  const { lines, title } = visible(text);
  const sections: Section[] = [];
  let trail: Heading[] = title ? [{ level: 0, title }] : [];
  let [start, length] = [0, 0];
  let closer: string | undefined;

  function cut(end: number, next = end): void {
    const held = lines.slice(start, end);
    const [first, last] = [held.findIndex(Boolean), held.findLastIndex(Boolean)];
    const heading = [...new Set(trail.map((each) => each.title))].join(' > ');
    if (first >= 0) {
      sections.push({
        heading,
        lines: [start + first + 1, start + last + 1],
        text: held.slice(first, last + 1).join('\n'),
      });
    }
    [start, length] = [next, 0];
  }

  for (const [at, line] of lines.entries()) {
    if (at < start) continue;
    const heading = closer ? undefined : headingAt(lines, at);
    if (heading) {
      cut(at, at + heading.height);
      trail = [...trail.filter(({ level }) => level < heading.level), heading];
      continue;
    }
    if (!closer && /^\S/.test(line) && length > usualLength * (lines[at - 1] ? 2 : 1)) cut(at);
    length += line.length + 1;
    if (!closer) closer = closerOf(line);
    else if (line.includes(closer)) closer = undefined;
  }
  cut(lines.length);
  return sections;
}
