const MAX_ATTEMPTS = 50;

/** The index after the brace that closes the one at `start`. */
function endOf(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const sign = text[at];
    if (quoted && sign === '\\') at++;
    else if (sign === '"') quoted = !quoted;
    else if (!quoted && sign === '{') depth++;
    else if (!quoted && sign === '}' && --depth === 0) return at + 1;
  }
  return undefined;
}

/** Forgives a trailing comma, and a raw line break in a string. */
function parse(json: string): unknown {
  const mended = json.replace(/"(?:[^"\\]|\\.)*"|,(?=\s*[\]}])/g, (found) =>
    found === ',' ? '' : found.replace(/[\n\r\t]/g, ' '),
  );
  try {
    return JSON.parse(mended);
  } catch {
    return undefined;
  }
}

/** The outermost JSON objects in a text, whatever stands around them. */
export function objectsIn(text: string): unknown[] {
  const found: unknown[] = [];
  const opening = /\{\s*"/g;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const start = opening.exec(text)?.index;
    if (start === undefined) break;
    const end = endOf(text, start);
    const value = end === undefined ? undefined : parse(text.slice(start, end));
    if (end === undefined || value === undefined) continue;
    found.push(value);
    opening.lastIndex = end;
  }
  return found;
}
