import type { SyntaxNode } from '@lezer/common';
import type { LRParser } from '@lezer/lr';

export interface Matcher {
  label: string;
  op: '=' | '!=' | '=~' | '!~';
  value: string;
}

/** A piece of the source: `text` is what lies between `from` and `to`. */
interface Span {
  text: string;
  from: number;
  to: number;
}

export interface Selector extends Span {
  type: 'selector';
  metric?: string;
  matchers: Matcher[];
}

/** The labels that `by` or `on` keep, or that `without` or `ignoring` drop. */
export interface Grouping {
  keep: boolean;
  labels: string[];
}

export interface Binary extends Span {
  type: 'binary';
  op: string;
  args: [Expr, Expr];
  matching?: Grouping;
  /** `group_left` or `group_right`: the index of the side with many series, and the labels taken from the other. */
  many?: { side: number; extra: string[] };
}

export type Expr =
  | Selector
  | Binary
  | (Span & { type: 'call'; name: string; args: Expr[] })
  | (Span & { type: 'aggregate'; name: string; args: Expr[]; grouping: Grouping })
  /** A literal, or a range, offset, subquery or sign around its one argument. */
  | (Span & { type: 'other'; args: Expr[] });

const MAX_LENGTH = 20_000;
const expressions =
  /^(VectorSelector|MatrixSelector|FunctionCall|NumberDurationLiteral|StringLiteral|(?!\w*Duration)\w+Expr)$/;

let parser: LRParser | undefined;

/** Must have finished before anything is parsed. The grammar is slow to load, and only alerts and rules need it. */
export async function loadPromql(): Promise<void> {
  parser ??= (await import('@prometheus-io/lezer-promql')).parser;
}

/** Undefined for what is not plain PromQL. The server may still accept it: it has the last word. */
export function parsePromql(source: string): Expr | undefined {
  if (!parser) throw new Error('The PromQL grammar was not loaded.');
  if (source.length > MAX_LENGTH) return undefined;
  const tree = parser.parse(source);
  const cursor = tree.cursor();
  do if (cursor.type.isError) return undefined;
  while (cursor.next());
  return operands(tree.topNode, source)[0];
}

function children(node: SyntaxNode | null): SyntaxNode[] {
  const all: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) {
    if (child.name !== 'LineComment') all.push(child);
  }
  return all;
}

function operands(node: SyntaxNode | null, source: string): Expr[] {
  return children(node).flatMap((child) => (expressions.test(child.name) ? convert(child, source) : []));
}

export function unquote(text: string): string {
  if (!/^["'`]/.test(text)) return text;
  const inner = text.slice(1, -1);
  if (text.startsWith('`')) return inner;
  return inner.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : ({ n: '\n', t: '\t' }[code] ?? code),
  );
}

function convert(node: SyntaxNode, source: string): Expr {
  const textOf = (part: SyntaxNode | null | undefined): string => (part ? source.slice(part.from, part.to) : '');
  const names = (list: SyntaxNode | null | undefined): string[] =>
    children(list ?? null)
      .map(textOf)
      .map(unquote);
  const grouping = (clause: SyntaxNode | null): Grouping => ({
    keep: !clause?.getChild('Without') && !clause?.getChild('Ignoring'),
    labels: names(clause?.getChild('GroupingLabels')),
  });
  const span = { text: textOf(node), from: node.from, to: node.to };
  const args = operands(node.getChild('FunctionCallBody') ?? node, source);
  const name = textOf(node.firstChild).toLowerCase();
  switch (node.name) {
    case 'ParenExpr':
      return args[0] as Expr;
    case 'FunctionCall':
      return { ...span, type: 'call', name, args };
    case 'AggregateExpr':
      return { ...span, type: 'aggregate', name, args, grouping: grouping(node.getChild('AggregateModifier')) };
    case 'BinaryExpr': {
      const clause = node.getChild('MatchingModifierClause');
      const side = ['GroupLeft', 'GroupRight'].findIndex((group) => clause?.getChild(group));
      return {
        ...span,
        type: 'binary',
        op: textOf(children(node)[1]).toLowerCase(),
        args: args as [Expr, Expr],
        matching: clause ? grouping(clause) : undefined,
        many: side < 0 ? undefined : { side, extra: names(clause?.getChildren('GroupingLabels')[1]) },
      };
    }
    case 'VectorSelector': {
      const all = children(node.getChild('LabelMatchers')).map((matcher) => {
        const [label = '', op, value = ''] = children(matcher).map(textOf).map(unquote);
        return (op ? { label, op, value } : { label: '__name__', op: '=', value: label }) as Matcher;
      });
      const named = all.find(({ label, op }) => label === '__name__' && op === '=');
      const metric = textOf(node.getChild('Identifier')) || named?.value;
      return { ...span, type: 'selector', metric, matchers: all.filter((matcher) => matcher !== named) };
    }
    default:
      return { ...span, type: 'other', args };
  }
}
