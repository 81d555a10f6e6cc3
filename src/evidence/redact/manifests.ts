import { type Finder, type Span, spanOf, spansOf } from './spans.ts';

const JSON_DATA = /"(?:data|stringData)"\s{0,9}:\s{0,9}\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*/g;
const JSON_VALUE = /"(?:[^"\\]|\\.)*"\s*(?::\s*"((?:[^"\\]|\\.)*)")?/dg;

/** The data of Secret manifests quoted in a text, whatever its keys are called. */
export const secretManifests: Finder = {
  hints: ['secret'],
  find(text) {
    if (!/kind["']?: ?["']?Secret\b/.test(text)) return [];
    let offset = 0;
    const inYaml = text.split(/^(?=---)/m).flatMap((document) => {
      offset += document.length;
      return /^[ -]*kind: ["']?Secret\b/m.test(document) ? shift(yamlData(document), offset - document.length) : [];
    });
    const inJson = Array.from(text.matchAll(JSON_DATA)).flatMap(({ 0: data, index }) =>
      shift(
        spansOf(JSON_VALUE, data).filter(({ secret }) => !secret.startsWith('"')),
        index,
      ),
    );
    return [...inYaml, ...inJson];
  },
};

function shift(spans: Span[], by: number): Span[] {
  return spans.map((span) => ({ ...span, start: span.start + by, end: span.end + by }));
}

function yamlData(document: string): Span[] {
  const spans: Span[] = [];
  let [dataColumn, keyColumn] = [-1, -1];
  for (const { 0: line, index } of document.matchAll(/.+/g)) {
    const column = line.search(/\S/);
    if (column < 0) continue;
    const end = index + line.trimEnd().length;
    if (dataColumn >= 0 && column > dataColumn) {
      if (keyColumn < 0) keyColumn = column;
      const key = column === keyColumn ? /^ *[^\s:]+: *(?:[|>][+-]?$)?/.exec(line)?.[0] : undefined;
      spans.push(spanOf(document, index + (key?.length ?? column), end));
      continue;
    }
    const header = /^([ -]*)(?:data|stringData): */.exec(line);
    [dataColumn, keyColumn] = [header?.[1]?.length ?? -1, -1];
    if (header && line.trim().slice(-2) !== '{}') spans.push(spanOf(document, index + header[0].length, end));
  }
  return spans;
}
