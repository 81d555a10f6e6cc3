/** One text of the team's. It is not yet redacted. */
export interface Doc {
  /** In its folder or, for a search result, its address or title. */
  path: string;
  text: string;
}

/** What one source has to offer. A document that has not changed is the same object as before. */
export interface Shelf {
  docs: Doc[];
  /** A sentence for each thing that could not be read. */
  problems: string[];
}

export interface DocsSource {
  name: string;
  /** It picks documents for the question by itself, and its lines are no file's. */
  searches: boolean;
  /** Never rejects. */
  read(question: string, signal: AbortSignal): Promise<Shelf>;
}

export interface DocPassage {
  source: string;
  path: string;
  /** From the outermost: `Certificates > Rotation`. */
  heading: string;
  /** The first and the last, from 1. A search result has none. */
  lines?: [number, number];
  text: string;
  /** From 0 to 1: how much of the question it holds. */
  coverage: number;
}

export interface DocsAnswer {
  /** Best first. */
  passages: DocPassage[];
  problems: string[];
}
