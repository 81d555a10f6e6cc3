import { realpathSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { isMap, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { groupBy } from '../diagnose/collections.ts';
import type { Worktree } from '../domain/gitops.ts';
import type { Finding, Report } from '../domain/report.ts';
import { filesUnder } from '../sources/files/folder.ts';
import { readText } from '../sources/files/text.ts';

interface Place {
  key: string;
  namespace: unknown;
  path: string;
  line: number;
}

/** Manifests are small. A dump is not worth parsing twice. */
const maxBytes = 4 * 2 ** 20;

const keyOf = (kind: unknown, name: unknown): string => `${String(kind).toLowerCase()} ${name}`;

function placesIn(text: string, path: string): Place[] {
  const lineCounter = new LineCounter();
  return parseAllDocuments(text, { lineCounter, uniqueKeys: false }).flatMap(({ contents }) => {
    const items: unknown = isMap(contents) ? contents.get('items') : undefined;
    return (isSeq(items) ? items.items : [contents]).filter(isMap).map((node) => ({
      key: keyOf(node.get('kind'), node.getIn(['metadata', 'name']) ?? node.getIn(['metadata', 'generateName'])),
      namespace: node.getIn(['metadata', 'namespace']),
      path,
      line: lineCounter.linePos(node.range?.[0] ?? 0).line,
    }));
  });
}

async function placesUnder(root: string): Promise<Place[]> {
  const files = (await stat(root)).isDirectory() ? await filesUnder(root, /\.(ya?ml|json)$/i) : [root];
  const places: Place[][] = [];
  let bytes = 0;
  for (const file of files) {
    const about = await stat(file);
    // A pipe cannot be read a second time.
    if (!about.isFile() || bytes + about.size > maxBytes) continue;
    bytes += about.size;
    places.push(
      placesIn(await readText(file, { what: 'manifest', maxBytes }), relative('.', resolve(file)).replaceAll(sep, '/')),
    );
  }
  return places.flat();
}

/** A worktree's paths start at its root. Those of a folder below the working folder are made to start at the latter. */
export function fromWorkingFolder(report: Report, { name, addresses: [root = '.'] }: Worktree): Report {
  const steps = relative(realpathSync('.'), root).split(sep);
  if (!report.audit || steps[0] === '' || steps[0] === '..' || isAbsolute(steps.join(sep))) return report;
  function moved<T extends Pick<Finding, 'file'>>(entry: T): T {
    const { file } = entry;
    if (file?.repository !== name) return entry;
    return { ...entry, file: { ...file, repository: '.', path: posix.join(...steps, file.path) } };
  }
  return {
    ...report,
    findings: report.findings.map(moved),
    audit: { ...report.audit, excepted: report.audit.excepted.map(moved) },
  };
}

/**
 * Gives a finding the file and line of its object, where exactly one manifest under `roots` can be it. Paths are from
 * the working folder, and what lies outside that gets none.
 */
export async function withPlaces(report: Report, roots: readonly string[]): Promise<Report> {
  const { audit } = report;
  const inside = [...new Set(roots.filter((root) => root !== '-').map((root) => resolve(root)))].filter(
    (root) => relative('.', root).split(sep)[0] !== '..',
  );
  if (!audit || inside.length === 0) return report;
  const found = await Promise.all(inside.map((root) => placesUnder(root).catch(() => [])));
  const byKey = groupBy(found.flat(), ({ key }) => key);
  function placed<T extends Pick<Finding, 'object' | 'file'>>(entry: T): T {
    const { kind, name, namespace } = entry.object;
    const named = byKey.get(keyOf(kind, name)) ?? [];
    const exact = named.filter((place) => place.namespace === namespace);
    const [only, another] = exact.length > 0 ? exact : named.filter((place) => place.namespace === undefined);
    if (entry.file || !only || another) return entry;
    return { ...entry, file: { repository: '.', path: only.path, line: only.line } };
  }
  return {
    ...report,
    findings: report.findings.map(placed),
    audit: { ...audit, excepted: audit.excepted.map(placed) },
  };
}
