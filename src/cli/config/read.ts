import { dirname, resolve } from 'node:path';
import { type Document, type ErrorCode, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { LookoutError } from '../../domain/errors.ts';
import { readText } from '../../sources/files/text.ts';
import { type KeyPath, substitute } from './environment.ts';
import { type Config, configSchema } from './schema.ts';

const maxBytes = 1024 * 1024;

// The parser's own messages quote the source, which may be a secret.
const syntaxProblems: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: 'this key is given twice. Keep one.',
  TAB_AS_INDENT: 'YAML cannot be indented with tabs. Use spaces.',
  BAD_INDENT: 'not valid YAML. Check the indentation, and that each bracket is closed.',
  MULTIPLE_DOCS: 'a second YAML document starts here. Keep one.',
  TAG_RESOLVE_FAILED: 'YAML reads a leading "!" as a tag. Put the value in quotes.',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape. Use single quotes.',
};
const syntaxProblem = 'not valid YAML. Check the indentation, and quote values that hold ": ", "#" or "${NAME}".';

const typeNames: Record<string, string> = { string: 'text', array: 'a list', object: 'a mapping', record: 'a mapping' };

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}.`;
  if (issue.code === 'too_small' && issue.minimum === 1) return 'must not be empty.';
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is required.';
  const quote = issue.expected === 'string' && typeof issue.input !== 'object' ? ' Put it in quotes.' : '';
  return `must be ${typeNames[issue.expected] ?? `a ${issue.expected}`}.${quote}`;
}

/** Where the deepest part of `path` that exists begins. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && `${item.key}` === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function formatPath(path: KeyPath): string {
  const parts = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return parts.join('').slice(1) || 'the file';
}

/** Each failure names the file, the line and the key, and never a value. */
export async function readConfig(file: string, env: NodeJS.ProcessEnv): Promise<Config> {
  const text = await readText(file, { what: 'configuration', maxBytes });
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const problem = (offset: number, message: string): LookoutError =>
    new LookoutError('input', { message: `${file}, line ${lineCounter.linePos(offset).line}: ${message}` });

  const broken = document.errors[0] ?? document.warnings.find((warning) => warning.code === 'TAG_RESOLVE_FAILED');
  if (broken) throw problem(broken.pos[0], syntaxProblems[broken.code] ?? syntaxProblem);

  const values = substitute(valuesOf(document, file), env, (path, message) =>
    problem(offsetOf(document, path), `${formatPath(path)} ${message}`),
  );
  const result = configSchema(dirname(resolve(file))).safeParse(values ?? {}, { error: describeIssue });
  if (result.success) return result.data;

  // A misspelt key also makes the right one missing; the misspelling is the news.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = issue?.path ?? [];
  const at = issue?.code === 'unrecognized_keys' ? [...path, ...issue.keys.slice(0, 1)] : path;
  throw problem(offsetOf(document, at), `${formatPath(path)} ${issue?.message}`);
}

function valuesOf(document: Document, file: string): unknown {
  try {
    const values: unknown = document.toJS();
    // Throws on an alias that contains itself.
    JSON.stringify(values);
    return values;
  } catch {
    throw new LookoutError('input', {
      message: `${file} has a YAML alias that cannot be resolved.`,
      hint: 'Put a value that starts with "*" in quotes.',
    });
  }
}
