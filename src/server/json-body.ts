import { decode } from '../sources/files/text.ts';
import { deepestNesting } from './limits.ts';
import { Refusal } from './refusal.ts';

const [quote, backslash, openList, closeList, openObject, closeObject] = Buffer.from('"\\[]{}');

/** Most bodies do not even hold that many brackets. */
const enoughBrackets = new RegExp(`^(?:[^[{]*[[{]){${deepestNesting + 1}}`);

function nestsTooDeep(json: string): boolean {
  if (!enoughBrackets.test(json)) return false;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length && depth <= deepestNesting; at++) {
    const code = json.charCodeAt(at);
    if (code === quote) inString = !inString;
    else if (inString) at += code === backslash ? 1 : 0;
    else if (code === openList || code === openObject) depth++;
    else if (code === closeList || code === closeObject) depth--;
  }
  return depth > deepestNesting;
}

/** It may reorder `body`, so check a signature first. */
export function parseJsonBody(body: Buffer): unknown {
  // A file saved on Windows and sent with curl may start with a byte order mark, and may be UTF-16.
  const json = decode(body);
  if (nestsTooDeep(json)) {
    throw new Refusal(400, `The body is nested more than ${deepestNesting} levels deep. Send a plain webhook body.`);
  }
  try {
    return JSON.parse(json);
  } catch {
    // The parser's own message quotes the body, which has not been redacted.
    throw new Refusal(400, 'The body is not JSON. Send an Alertmanager or Grafana webhook body.');
  }
}
