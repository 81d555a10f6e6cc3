import { type Document, isNode, isScalar, LineCounter, type Pair, parseAllDocuments, visit } from 'yaml';
import { LookoutError } from '../../domain/errors.ts';
import { isFields } from '../../domain/json.ts';
import { readText } from './text.ts';

const maxBytes = 8 * 2 ** 20;

type Fault = [offset: number, problem: string];

function isMergeKey({ key }: Pair): boolean {
  return isScalar(key) && key.source === '<<';
}

/** Kubernetes lets a merge override the keys above it, where the YAML standard does not. */
function mergeOverrides(pairs: Pair[], at: number, document: Document): boolean {
  const { value } = pairs[at] as Pair;
  const merged = [isNode(value) ? value.toJS(document) : []].flat().filter(isFields);
  return pairs
    .slice(0, at)
    .some((pair) => isMergeKey(pair) || merged.some((fields) => Object.hasOwn(fields, String(pair.key))));
}

/** Whatever Kubernetes's parser could read differently from this one. */
function ambiguityIn(document: Document): Fault | undefined {
  let fault: Fault | undefined;
  visit(document, {
    Node(_key, node) {
      if (node.tag && !/^tag:yaml.org,2002:(str|int|bool|float|null|map|seq)$/.test(node.tag)) {
        fault ??= [node.range?.[0] ?? 0, 'a YAML tag can change what a value means. Write the plain value.'];
      }
    },
    Pair(at, pair, path) {
      const offset = (isNode(pair.key) && pair.key.range?.[0]) || 0;
      const siblings = (path.at(-1) as { items: Pair[] }).items;
      if (!isScalar(pair.key)) fault ??= [offset, 'this key is not plain text. Is this a template? Render it first.'];
      else if (isMergeKey(pair) && mergeOverrides(siblings, Number(at), document)) {
        fault ??= [offset, 'parsers disagree on whether this merge overrides the keys above it. Put one "<<" first.'];
      }
    },
  });
  return fault;
}

function valueIn(document: Document.Parsed): { value: unknown } | { fault: Fault } {
  const [error] = document.errors;
  // The parser's own messages quote the file, which may hold a Secret.
  if (error?.code === 'DUPLICATE_KEY') return { fault: [error.pos[0], 'this key is given twice. Keep one.'] };
  if (error) return { fault: [error.pos[0], 'not valid YAML or JSON. Give the output of helm template or kustomize.'] };
  const start = document.contents?.range[0] ?? 0;
  try {
    const value: unknown = JSON.parse(JSON.stringify(document.toJS() ?? null));
    const fault = ambiguityIn(document);
    if (fault) return { fault };
    const hasKind = (item: unknown): boolean => isFields(item) && Object.keys(item).some((key) => /^kind$/i.test(key));
    if (value === null || [value].flat().every(hasKind)) return { value };
    return { fault: [start, 'this is not a Kubernetes object, as it has no kind. Give only the rendered manifest.'] };
  } catch {
    return { fault: [start, 'an alias has no anchor, refers to itself, or expands too far. Write the value out.'] };
  }
}

/** Unlike a dump, a manifest is read as proof: nothing in it is skipped, and nothing ambiguous is guessed at. */
export function parseManifest(original: string, where: string): unknown[] {
  const refusal = (line: number, problem: string): LookoutError =>
    new LookoutError('input', { message: `${where}, line ${line}: ${problem}` });
  const hidden = original.search(/[\u0085\u2028\u2029]/);
  if (hidden >= 0) {
    const line = original.slice(0, hidden).split('\n').length;
    throw refusal(line, 'Kubernetes reads a Unicode separator here as a line break. Remove it.');
  }
  // JSON objects may follow each other with nothing between them, as jq prints them.
  const text = /^\s*\{/.test(original) ? original.replace(/(?<=\})([ \t]*\n\s*\n|[ \t]*\n)\{/g, '$1--- {') : original;
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' } as const;
  const values = parseAllDocuments(text, options).flatMap((document) => {
    const read = valueIn(document);
    if ('fault' in read) throw refusal(lineCounter.linePos(read.fault[0]).line, read.fault[1]);
    return read.value ?? [];
  });
  if (values.length > 0) return values;
  throw new LookoutError('input', {
    message: `${where} holds no objects, so it proves nothing.`,
    hint: 'Check that the command that renders it succeeded.',
  });
}

export async function readManifest(path: string): Promise<unknown[]> {
  return parseManifest(await readText(path, { what: 'manifest', maxBytes }), path === '-' ? 'Standard input' : path);
}
