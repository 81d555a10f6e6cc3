import { LookoutError } from '../../domain/errors.ts';
import { type Parsed, type Segment, splitSegments } from './segments.ts';

/** YAML parses about a hundred times slower than JSON, so it has its own limit. */
const maxYamlMiB = 32;

export type LogSection = Extract<Segment, { type: 'log' }> & { text: string };

export interface Contents {
  documents: unknown[];
  logs: LogSection[];
}

/** Every JSON value, YAML document and dumped log in a file. Errors give a place, and never quote the file. */
export async function parseContents(text: string, label: string): Promise<Contents> {
  const whole = parseWhole(text);
  if (whole !== undefined) return { documents: [whole], logs: [] };
  const segments = splitSegments(text);
  refuseLargeYaml(segments, label);
  const contents: Contents = { documents: [], logs: [] };
  for (const segment of segments) {
    const part = text.slice(segment.start, segment.end);
    if (segment.type === 'log') {
      contents.logs.push({ ...segment, text: part });
      continue;
    }
    const parsed = segment.type === 'json' ? parseJson(part) : (await import('./yaml.ts')).parseYaml(part);
    if ('fault' in parsed) {
      const place = placeOf(text, segment.start + parsed.offset);
      throw new LookoutError('input', {
        message: `${label} is not valid ${segment.type.toUpperCase()} at ${place}: ${parsed.fault}.`,
        hint: 'Fix it there, or save it again with "kubectl get ... -o json".',
      });
    }
    if (parsed.value !== null) contents.documents.push(parsed.value);
  }
  return contents;
}

/** Most files are one JSON value, and need no scan. */
function parseWhole(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function parseJson(text: string): Parsed {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    const offset = faultOffset(text, (error as SyntaxError).message);
    const end = text.trimEnd().length;
    return offset >= end ? { fault: 'it is cut short', offset: end } : { fault: 'unexpected text', offset };
  }
}

/** V8 gives a position, or else quotes the ten characters on each side of the fault. */
function faultOffset(text: string, message: string): number {
  const quoted = /^Unexpected token '(.)', (\.\.\.)?"(.*)"(\.\.\.)? is not valid JSON$/s.exec(message);
  if (!quoted) return Number(/at position (\d+)/.exec(message)?.[1] ?? text.length);
  const [, token = '', elided, context = ''] = quoted;
  return Math.max(0, text.indexOf(context)) + (elided ? 10 : context.indexOf(token));
}

function placeOf(text: string, offset: number): string {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', start)) {
    line++;
    start = at + 1;
  }
  return `line ${line}, column ${offset - start + 1}`;
}

function refuseLargeYaml(segments: Segment[], label: string): void {
  const size = segments.reduce((sum, { type, start, end }) => sum + (type === 'yaml' ? end - start : 0), 0);
  if (size <= maxYamlMiB * 2 ** 20) return;
  throw new LookoutError('input', {
    message: `${label} is not JSON, and is larger than the limit of ${maxYamlMiB} MiB for YAML.`,
    hint: 'Save it with "-o json", or one namespace at a time.',
  });
}
