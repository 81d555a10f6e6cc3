import type { GitFile } from '../../domain/git.ts';
import { redactGit } from '../../evidence/redact/git-files.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { isKustomization, stringsIn } from '../locate/layout.ts';
import { folderOf, isUnder, joined, type Snapshot } from '../locate/snapshot.ts';

const LARGEST_FILE = 100_000;

/** Any other file may be one that Kustomize or Helm makes a Secret of, whatever it is called. */
export function isShowable(path: string): boolean {
  return /\.(ya?ml|json|tpl)$|(^|\/)Kustomization$/i.test(path);
}

/** As a model sees and writes text: without a byte order mark, and with plain line ends. */
export function tidy(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

export function forModel(files: readonly GitFile[], redactor: Redactor): GitFile[] {
  return redactGit({ commits: [], files: [...files] }, redactor).files;
}

/** The paths that part of a kustomization may name, from the repository's root. */
export function namedIn(kustomization: string, part: unknown): string[] {
  return stringsIn(part).flatMap((name) => joined(folderOf(kustomization), name.replace(/^[^=]*=/, '')) ?? []);
}

/** One commit's files, for a model. */
export class Shelf {
  readonly snapshot: Snapshot;
  readonly paths: ReadonlySet<string>;

  constructor(snapshot: Snapshot, paths: readonly string[]) {
    this.snapshot = snapshot;
    this.paths = new Set(paths);
  }

  /** Those that may have to list the file, the nearest first. */
  kustomizationsAbove(path: string): string[] {
    const above = [...this.paths].filter((each) => isKustomization(each) && isUnder(path, folderOf(each)));
    return above.sort((a, b) => folderOf(b).length - folderOf(a).length);
  }

  /** The real text, never for a model. Undefined if it is no manifest, too large, or cannot be read. */
  async real(path: string): Promise<string | undefined> {
    const text = this.paths.has(path) && isShowable(path) ? await this.snapshot.text(path) : undefined;
    return text !== undefined && text.length <= LARGEST_FILE ? text : undefined;
  }

  /** In the order given. They are redacted together, since one may hold bare what another names as a secret. */
  async redacted(paths: readonly string[], redactor: Redactor): Promise<GitFile[]> {
    const lists = [...paths.filter(isKustomization), ...paths.flatMap((path) => this.kustomizationsAbove(path))];
    const generators = await this.snapshot.documents([...new Set(lists)], 'secretGenerator');
    const secret = generators.flatMap(({ path, document }) => namedIn(path, document.secretGenerator));
    const files: GitFile[] = [];
    for (const path of paths) {
      const text = await this.real(path);
      if (secret.includes(path)) files.push({ path, withheld: 'a Secret is made of it' });
      else if (text === undefined) files.push({ path, withheld: 'it is too large or unreadable' });
      else files.push({ path, text: tidy(text) });
    }
    return forModel(files, redactor);
  }
}
