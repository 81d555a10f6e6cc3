import { parseDocument, stringify } from 'yaml';
import { isFields } from '../../domain/json.ts';

/** Kubernetes reads YAML 1.1, where `on` and `0755` are not strings, and other tools read 1.2. */
function staysText(value: string): boolean {
  if (
    !/^[\w/.$(][ -~]*$/.test(value) ||
    /^[\d.][\d_.]*(e[-+]?\d+)?$|^0[box]/i.test(value.replace(/^\d+(\.\d+){2,}$/, 'v'))
  )
    return false;
  return (['1.1', '1.2'] as const).every((version) => {
    const document = parseDocument(value, { version });
    return document.errors.length === 0 && document.toJS() === value;
  });
}

function quoted(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** `style` is the parser's name for the quoting to keep. `JSON` quotes every string, keys too. */
export function oneLine(value: unknown, style: string | undefined, inFlow: boolean): string {
  const inner = (item: unknown): string => oneLine(item, style === 'JSON' ? style : undefined, true);
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`;
  if (isFields(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${inner(key)}: ${inner(item)}`);
    return `{${pairs.join(', ')}}`;
  }
  if (typeof value !== 'string' || style === 'JSON' || style === 'QUOTE_DOUBLE') return quoted(value);
  if (style === 'QUOTE_SINGLE' && /^[ -~]*$/.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return staysText(value) && !(inFlow && /[,[\]{}?]/.test(value)) ? value : quoted(value);
}

/** Moves every line but the first sideways. */
export function shift(text: string, columns: number): string {
  if (columns >= 0) return text.replace(/\n(?=[^\r\n])/g, `\n${' '.repeat(columns)}`);
  return text.replace(new RegExp(`\\n {0,${-columns}}`, 'g'), '\n');
}

/** A map's or a list's lines, from column 0. Undefined for what fits on one line. */
function blockOf(value: unknown, step: number): string | undefined {
  if (Array.isArray(value) && value.length > 0) return value.map((item) => blockItem(item, step)).join('\n');
  if (!isFields(value) || Object.keys(value).length === 0) return undefined;
  return Object.entries(value)
    .map(([key, item]) => blockPair(key, item, step))
    .join('\n');
}

function blockScalar(value: unknown, step: number): string {
  const literal =
    typeof value === 'string' && /^\S.*\n/.test(value) && !/[^\n\P{C}]|[\u2028\u2029]|\s\n?$(?<!\S\n)/u.test(value);
  if (!literal) return oneLine(value, undefined, false);
  const lines = stringify(
    { a: value },
    { blockQuote: 'literal', indent: step, lineWidth: 0, doubleQuotedAsJSON: true },
  );
  return lines.slice('a: '.length, -1);
}

export function blockItem(value: unknown, step: number): string {
  const block = blockOf(value, step);
  return `- ${block ? shift(block, 2) : blockScalar(value, step)}`;
}

export function blockPair(key: string, value: unknown, step: number): string {
  const block = blockOf(value, step);
  return `${oneLine(key, undefined, false)}:${block ? shift(`\n${block}`, step) : ` ${blockScalar(value, step)}`}`;
}

/** How far the file indents a map inside a map. */
export function stepOf(text: string): number {
  return /^[\w"'][^\n]*:\r?\n( {2,8})[\w"']/m.exec(text)?.[1]?.length ?? 2;
}
