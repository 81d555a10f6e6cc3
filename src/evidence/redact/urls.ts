import { holdsSecret, looksRandom } from './names.ts';
import { type Finder, runStart, type Span, spanOf, spansOf } from './spans.ts';

const URL_REST = /:\/\/((?:[^\s"`:]|:(?!\/\/)){1,2048})/g;
const DIGEST = /^@sha(?:256|512):/;
const SCHEMELESS =
  /(?<![^\s"'=])(?!jdbc:)[\w.-]{1,64}:(?!\/\/)([^\s"'=]{1,200})@(?!sha\d)[\w.-]{1,253}:\d{2,5}\b|:oracle:\w{1,8}:\w{1,64}\/([^\s@]{1,200})@/dg;

/** Passwords in URLs and DSNs, also when nobody escaped the `@`, `:` or `/` in them. */
export const urls: Finder = {
  hints: ['@', '%40', '%2540'],
  find: (text) =>
    [...inUrls(text), ...inGoDsns(text), ...spansOf(SCHEMELESS, text)].filter(({ secret }) =>
      holdsSecret('password', secret),
    ),
};

function inUrls(text: string): Span[] {
  return Array.from(text.matchAll(URL_REST)).flatMap(({ 1: rest = '', index }) => {
    const start = index + 3;
    const user = /^[^:/?#[]*/.exec(rest)?.[0] ?? '';
    if (rest[user.length] !== ':' || (/@.*\./.test(user) && /^:\d+(?:[/?]|$)/.test(rest.slice(user.length)))) {
      return tokenAsUser(text, start, user);
    }
    const from = user.length + 1;
    const end = endOfPassword(rest, from);
    if (end < 0) return tokenAsUser(text, start, user);
    const password = rest.slice(from, end);
    const isDatabase = /(?:sql|postgres|rediss?|amqps?|mongodb|srv)$/.test(text.slice(Math.max(0, index - 10), index));
    const isPort = isDatabase ? /^\d+(?:,|[/?;].*=)/ : /^(?:\d+|\$\{?\(?\w+\)?\}?)[/?#,;']/;
    return isPort.test(password) ? [] : [spanOf(text, start + from, start + end)];
  });
}

function tokenAsUser(text: string, start: number, user: string): Span[] {
  const end = user.indexOf('@');
  return end > 0 && looksRandom(user.slice(0, end)) ? [spanOf(text, start, start + end)] : [];
}

/** The last `@` that is not in a path or a query. */
function endOfPassword(rest: string, from: number): number {
  let end = rest.indexOf('@', from);
  while (end >= 0) {
    if (DIGEST.test(rest.slice(end, end + 8))) return -1;
    const next = rest.indexOf('@', end + 1);
    if (next < 0 || /^[\w-]+(?:\.[\w-]+|:\d+)+[/?,;']|[?&;]\w+=/.test(rest.slice(end + 1, next))) break;
    end = next;
  }
  return end;
}

function inGoDsns(text: string): Span[] {
  let floor = 0;
  return Array.from(text.matchAll(/@(?:tcp[46]?|unix|cloudsql)\(/g)).flatMap(({ index }) => {
    const start = runStart(text, index, /[^\s"]/, Math.max(floor, index - 256));
    floor = index;
    const user = /^(?:[^:]*:\/\/)?[^:]*:(?!\/\/)/.exec(text.slice(start, index))?.[0];
    return user ? [spanOf(text, start + user.length, index)] : [];
  });
}
