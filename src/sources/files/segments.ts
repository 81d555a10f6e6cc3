import type { LogsQuery } from '../../domain/queries.ts';

/** A stretch of a file: one JSON value, one YAML document, or one container's log. */
export type Segment = { start: number; end: number } & (
  | { type: 'json' | 'yaml' }
  | { type: 'log'; query: LogsQuery; finished: boolean }
);

/** A segment's value, or what is wrong with it and where. */
export type Parsed = { value: unknown } | { fault: string; offset: number };

/** Lines around kubectl's output that are not part of it: its stderr, a pasted prompt, a Markdown fence. */
export const noise =
  /^(Warning: |No resources found|Error from server|error: |Cluster info dumped to|Flag --|[IWE]\d{4} \d\d:|\$ |```)/;

const logStart = /^==== START logs for container (\S+) of pod ([^\s/]+)\/(\S+) ====/;
const separator = /^(---|\.\.\.)(\s|$)/;
const topKey = /^([A-Za-z][\w-]*):(\s|$)/;
/** YAML in flow style, as `kubectl -o kyaml` prints it, opens like JSON but does not quote its keys. */
const flowYaml = /^[[{\s]+(#|[A-Za-z]\w*:\s)/;

function lineEnd(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

/** Enough of a line to tell what it is, however long the line. */
function lineHead(text: string, from: number): string {
  const head = text.slice(from, from + 1024);
  return head.slice(0, lineEnd(head, 0));
}

/** Cuts a file into its parts without parsing them. */
export function splitSegments(text: string): Segment[] {
  const segments: Segment[] = [];
  const visible = /\S/g;
  for (let at = 0; ; ) {
    visible.lastIndex = at;
    const start = visible.exec(text)?.index;
    if (start === undefined) return segments;
    const line = lineHead(text, start);
    if (separator.test(line)) at = start + 3;
    else if (noise.test(line) || /^(#|\/\/|%YAML)/.test(line)) at = lineEnd(text, start);
    else {
      const segment = logAt(text, start, line) ?? documentAt(text, start, at);
      segments.push(segment);
      at = segment.type === 'log' ? lineEnd(text, segment.end) : segment.end;
    }
  }
}

/** The END marker is glued to the last line when that line has no newline. */
function logAt(text: string, from: number, line: string): Segment | undefined {
  const [marker, container = '', namespace = '', pod = ''] = logStart.exec(line) ?? [];
  if (!marker) return undefined;
  const start = Math.min(lineEnd(text, from) + 1, text.length);
  const end = text.indexOf(marker.replace('START', 'END'), start);
  const query: LogsQuery = { type: 'logs', namespace, pod, container, previous: false };
  return { type: 'log', query, start, end: end < 0 ? text.length : end, finished: end >= 0 };
}

function documentAt(text: string, start: number, earliest: number): Segment {
  const opening = text.slice(start, start + 256);
  if (/^[[{]/.test(opening) && !flowYaml.test(opening)) return { type: 'json', start, end: jsonEnd(text, start) };
  const withIndent = Math.max(earliest, text.lastIndexOf('\n', start) + 1);
  return { type: 'yaml', start: withIndent, end: yamlEnd(text, withIndent) };
}

const [quote, backslash, openBrace, closeBrace, openBracket, closeBracket] = Buffer.from('"\\{}[]');

function jsonEnd(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      for (at++; at < text.length && text.charCodeAt(at) !== quote; at++) if (text.charCodeAt(at) === backslash) at++;
    } else if (code === openBrace || code === openBracket) depth++;
    else if ((code === closeBrace || code === closeBracket) && --depth === 0) return at + 1;
  }
  return text.length;
}

/** Outputs appended with `>>` have no separator, so a repeat of the first key also starts the next document. */
function yamlEnd(text: string, start: number): number {
  const firstKey = topKey.exec(lineHead(text, start))?.[1];
  for (let at = lineEnd(text, start) + 1; at < text.length; at = lineEnd(text, at) + 1) {
    if (text[at] === ' ') continue;
    const line = lineHead(text, at);
    if (separator.test(line) || logStart.test(line)) return at;
    if (firstKey && (topKey.exec(line)?.[1] === firstKey || line.startsWith('{'))) return at;
  }
  return text.length;
}
