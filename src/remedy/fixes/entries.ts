import { isMap, isNode, isScalar, isSeq, type Node, parseAllDocuments } from 'yaml';
import { lineStart } from '../patch/nodes.ts';

/** A document of a file, a pair of a map or an item of a list, and where it stands in the text. */
export interface Entry {
  /** The same for the same entry in another version of the file. */
  id: string;
  value: Node | undefined;
  start: number;
  end: number;
  /** It stands between brackets, where commas part the entries. */
  flow: boolean;
}

const identities = ['mountPath', 'name', 'alert', 'record', 'containerPort', 'port', 'key', 'path'];

/** Just past the line break of the line that ends at or after `at`. */
export function nextLine(text: string, at: number): number {
  return text[at - 1] === '\n' ? at : text.indexOf('\n', at) + 1 || text.length;
}

/** Where the comment lines right above `at` begin. */
export function commentStart(text: string, at: number): number {
  let start = lineStart(text, at);
  while (start > 0 && /^\s*#/.test(text.slice(lineStart(text, start - 1), start))) start = lineStart(text, start - 1);
  return start;
}

/** A block collection's own range takes in the comments that follow it. */
function endOf(node: unknown): number {
  if (!isNode(node)) return 0;
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined;
  if (!last) return node.range?.[1] ?? 0;
  return isNode(last) ? endOf(last) : Math.max(...Object.values(last as object).map(endOf));
}

function numbered(entries: Entry[]): Entry[] {
  const seen = new Map<string, number>();
  return entries.map((entry) => {
    const times = seen.get(entry.id) ?? 0;
    seen.set(entry.id, times + 1);
    return times ? { ...entry, id: `${entry.id}#${times}` } : entry;
  });
}

function itemId(item: Node): string {
  if (isScalar(item)) return String(item.value).includes('\n') ? '' : (String(item.value).split('=')[0] ?? '');
  const key = isMap(item) ? identities.find((each) => item.has(each)) : undefined;
  return isMap(item) && key ? String(item.get(key)) : '';
}

export function entriesOf(node: Node | undefined, text: string): Entry[] {
  if (isMap(node)) {
    return node.items.map(({ key, value }) => ({
      id: String(isScalar(key) ? key.value : key),
      value: isNode(value) ? value : undefined,
      start: isNode(key) ? (key.range?.[0] ?? 0) : 0,
      end: Math.max(endOf(key), endOf(value)),
      flow: node.flow === true,
    }));
  }
  if (!isSeq(node)) return [];
  return numbered(
    node.items.filter(isNode).map((item) => {
      const start = item.range?.[0] ?? 0;
      const flow = node.flow === true;
      return {
        id: itemId(item),
        value: item,
        start: flow ? start : text.lastIndexOf('-', start - 1),
        end: endOf(item),
        flow,
      };
    }),
  );
}

/** Undefined for what is no YAML or JSON, as a template or an env file. */
export function documentEntries(text: string): Entry[] | undefined {
  const documents = parseAllDocuments(text);
  const roots = documents.map(({ contents }) => contents).filter((root) => !isScalar(root) || root.value !== null);
  if (documents.some(({ errors }) => errors.length > 0) || !roots.every((root) => isMap(root) || isSeq(root)))
    return undefined;
  return numbered(
    roots.map((root) => ({
      id: isMap(root) ? `${root.get('kind')}/${root.getIn(['metadata', 'name'])}` : '',
      value: root,
      start: root.range[0],
      end: endOf(root),
      flow: false,
    })),
  );
}
