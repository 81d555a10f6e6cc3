import { mentions } from '../../changes/touches.ts';
import { compact, maxBy } from '../../collections.ts';
import type { ConfigItem } from '../../graph/config-items.ts';

/** A key of a ConfigMap that an error points at. */
export interface Suspect {
  item: ConfigItem;
  /** 1: the error only mentions it, so a recent edit must back that up. 2 or more: the error rejects it. */
  strength: number;
  /** The offending line of a file, from 1. */
  line?: number;
  /** The line of the error that points at it. */
  said: string;
}

const rejects =
  /\b(invalid|malformed|unsupported|unknown|illegal|unrecogni[sz]ed|unexpected|bad|must|expect(ed|ing)|not (a |an )?(valid|allowed|supported|number|integer)|pars(e|ing)|unmarshal|convert|syntax|out of range|required|missing|empty|duplicate|emerg|too (small|large|low|high))\b|(Value|Decode|Syntax|Scanner|Parser|Parsing|Validation|Key)Error|NumberFormatException|(error|fail(ed|ure)?|cannot|could not|unable)( to| in)? (load|read)(ing)? .*conf/i;
/** The file was never read, so its content is not to blame. */
const unread = /no such file|ENOENT|FileNotFound|permission denied|EACCES|read-only file|is a directory/i;
const unreachable =
  /refused|timed out|unreachable|no route|no such host|unknown host|bad address|reset by peer|in use|bad gateway|(status|code|HTTP)\W{1,3}5\d\d\b/i;
const formats: [error: RegExp, file: RegExp][] = [
  [/json/i, /\.json$/],
  [/yaml/i, /\.ya?ml$/],
  [/toml/i, /\.toml$/],
  [/configparser/i, /\.(ini|cfg)$/],
];

/** The keys that the clues point at, the plainest first. */
export function suspectsAmong(items: readonly ConfigItem[], clues: readonly string[]): Suspect[] {
  const suspects = clues.slice(0, 4).flatMap((clue) => {
    // The indented lines of a stack trace quote source code.
    const lines = clue.split('\n').filter((line) => !/^\s/.test(line) && !unread.test(line) && !unreachable.test(line));
    return lines.flatMap((said) =>
      items.map((item) => (item.path ? inFile(item, said, clue, items) : inVariable(item, said))),
    );
  });
  return compact<Suspect>(suspects).sort((a, b) => b.strength - a.strength);
}

/** `port` or `timeout` may be prose; `max_conns`, `poolSize` and `PORT` in capitals are not. */
function names(text: string, name: string): boolean {
  if (!mentions(text, name)) return false;
  if (/\w[_.-]\w|[a-z][A-Z]/.test(name)) return true;
  return quotes(text, name) || (name === name.toUpperCase() && name.length > 2 && text.includes(name));
}

function quotes(text: string, value: string): boolean {
  return value.length > 1 && ["'", '"', '`', '\\"'].some((mark) => text.includes(mark + value + mark));
}

function strengthOf(said: string, name: string, value: string): number {
  const named = names(said, name);
  const shown = mentions(said, value) && !/^(true|false|\d{1,3}|debug|info|warn(ing)?|error)$/i.test(value);
  const both =
    mentions(said, name) && (shown || new RegExp(`[=: ]${value.replace(/\W/g, '\\$&')}(?![\\w.])`).test(said));
  if (!rejects.test(said)) return Number(named || (shown && value.length > 3));
  if (value && both) return 4;
  if (named) return 3;
  return quotes(said, value) ? 2 : Number(shown && value.length > 3);
}

function inVariable(item: ConfigItem, said: string): Suspect | undefined {
  const value = item.value.length > 200 ? '' : item.value.trim();
  const strength = Math.max(strengthOf(said, item.variable ?? '', value), strengthOf(said, item.key, value));
  return strength ? { item, strength, said } : undefined;
}

function inFile(item: ConfigItem, said: string, clue: string, all: readonly ConfigItem[]): Suspect | undefined {
  const lines = item.value.split('\n');
  const path = item.path ?? '';
  const file = path.slice(path.lastIndexOf('/') + 1);
  const setting = maxBy(
    lines.map((text, index) => ({ line: index + 1, strength: settingStrength(said, text) })),
    ({ strength }) => strength,
  );
  const bySetting = setting?.strength ? setting : undefined;
  const isScript = /\.(py|sh|[cm]?js|rb)$/.test(file);
  const named = said.includes(path) || (file.includes('.') && mentions(said, file));
  // A mounted program names itself in every error that it raises.
  if (isScript) {
    const broken = /\b(Syntax|Indentation)Error|syntax error/.test(said) && !/json/i.test(said) && clue.includes(path);
    return broken
      ? { item, strength: 3, said, line: lineIn(clue.slice(clue.lastIndexOf(path)), file, lines.length) }
      : undefined;
  }
  if (rejects.test(said) && (named || failsToParse(item, said, all))) {
    const line = lineIn(said, file, lines.length) ?? bySetting?.line;
    return { item, strength: named ? 5 : 2, line, said };
  }
  if (bySetting) return { item, ...bySetting, said };
  return named ? { item, strength: 1, said } : undefined;
}

function settingStrength(said: string, line: string): number {
  const [, name, value = ''] =
    /^[\s{-]*"?([A-Za-z][\w.-]*)"?\s*[:= ]\s*["']?(.*?)["']?[,;}\s]*$/.exec(line.slice(0, 300)) ?? [];
  return name ? strengthOf(said, name, value) : 0;
}

/** A parser's error that names no file. JSON is checked; otherwise it must be the only file of its format. */
function failsToParse({ path = '', value }: ConfigItem, said: string, all: readonly ConfigItem[]): boolean {
  const [, ending] = formats.find(([error, file]) => error.test(said) && file.test(path)) ?? [];
  if (!ending) return false;
  if (!path.endsWith('.json')) return all.filter((item) => ending.test(item.path ?? '')).length === 1;
  try {
    JSON.parse(value.replace(/\[redacted-\d+\]/g, '0'));
    return false;
  } catch {
    return !value.includes('\n[cut: ');
  }
}

function lineIn(said: string, file: string, lines: number): number | undefined {
  const after = said.split(file).at(-1) ?? '';
  const line = Number((said.includes(file) && /^:(\d+)/.exec(after)?.[1]) || /\bline:? (\d+)/i.exec(said)?.[1]);
  return line >= 1 && line <= lines ? line : undefined;
}

/** The line that holds the `wrong` part of an address: best with the other part, or else as a host or port of its own. */
export function holderOf(
  items: readonly ConfigItem[],
  { host, port, wrong }: { host: string; port?: string; wrong: string },
  said: string,
): Suspect | undefined {
  const holders = items.flatMap((item) =>
    item.value.split('\n').flatMap((text, index) => {
      // In a file, a setting may be named as the host is.
      const value = item.path ? text.replace(/^\s*(#.*|"?[\w.-]+"?\s*(=|:(\s|$)))/, '') : text;
      const whole = mentions(value, host) && mentions(value, port);
      const alone = wrong === host || /port/i.test(item.variable ?? text);
      if (!mentions(value, wrong) || !(whole || alone)) return [];
      return { item, strength: whole ? 4 : 3, said, line: item.path ? index + 1 : undefined };
    }),
  );
  return maxBy(holders, ({ strength }) => strength);
}
