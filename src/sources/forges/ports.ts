import type { FileEdit, Published, PullRequest, PullState } from '../../domain/gitops.ts';

/** A blob's id at a path, or null where the file is deleted. */
export interface FileState {
  path: string;
  blob: string | null;
}

export interface Head {
  id: string;
  parents: string[];
  /** Its own first, then those of some commits before it. */
  messages: string[];
  /** What it changes. */
  files: FileState[];
}

export interface Entry {
  blob: string;
  mode: string;
}

/** A publication that has passed the guard. */
export interface Change {
  branch: string;
  base: { branch: string; commit: string };
  edits: readonly FileEdit[];
  title: string;
  body: string;
  draft: boolean;
}

export interface NewCommit {
  change: Change;
  message: string;
  /** Of each file that is there already. */
  modes: ReadonlyMap<string, string>;
}

/** Here and below, a method throws only ForgeFailure or GitFailure. */
export interface Branches {
  head(branch: string): Promise<Head | undefined>;
  entry(commit: string, path: string): Promise<Entry | undefined>;
  /** Points the branch at one new commit on the base, if it is still at `replacing`. Undefined: if there is none. */
  write(commit: NewCommit, replacing: string | undefined): Promise<void>;
  remove(branch: string, at: string): Promise<void>;
}

export interface Pull extends PullRequest {
  status: PullState;
}

export interface Remark {
  id: number;
  author: string;
  body: string;
}

export interface Page<T> {
  items: T[];
  more: boolean;
}

export interface Pulls {
  /** The start of a title that makes a draft, where the title decides. */
  draftMark?: { written: string; read: RegExp };
  /** In any state. */
  find(change: Change): Promise<Pull | undefined>;
  get(number: number): Promise<Pull>;
  open(page: number): Promise<Page<Pull>>;
  create(change: Change): Promise<Pull>;
  describe(number: number, title: string, body: string): Promise<void>;
  /** The account that the credentials belong to. */
  self(): Promise<string>;
  remarks(number: number, page: number): Promise<Page<Remark>>;
  addRemark(number: number, body: string): Promise<void>;
  editRemark(number: number, id: number, body: string): Promise<void>;
  /** Undefined if the forge does not say. */
  mayPush(): Promise<boolean | undefined>;
}

/** One kind of forge, for the length of one call. */
export interface Driver {
  publish(change: Change): Promise<Published>;
  find(change: Change): Promise<Published | null>;
  state(published: Published): Promise<PullState>;
}
