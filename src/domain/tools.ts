import type { ToolSpec } from './model.ts';
import type { Read } from './reads.ts';

/** What a tool saw, already redacted. It becomes one piece of evidence. */
export interface Sighting {
  source: string;
  /** Something a person can run to see the same thing. */
  query: string;
  at?: string;
  excerpt: string;
}

export type Admission =
  /** `reason` tells the model what is wrong with the call, and what would do. */
  | { admitted: false; reason: string }
  | {
      admitted: true;
      /** A person must approve this very call first. */
      needsApproval: boolean;
      /** Reads only, and never throws. Why the call must not be made: asked before a person is, and again after. */
      vet?(signal: AbortSignal): Promise<string | undefined>;
      /** Never throws. `absent` proves that there is no such thing; `unknown` proves nothing. */
      run(signal: AbortSignal): Promise<Read<Sighting[]>>;
    };

/** Something that a model may ask for. Nothing runs except through `admit`. */
export interface Tool {
  spec: ToolSpec;
  writes?: boolean;
  /** `input` is parsed JSON from a model: anything at all. It has no effect, so it can be asked again. */
  admit(input: unknown): Admission;
}

/** The tools of the configured MCP servers. A server that cannot be reached gives a gap, and no tools. */
export type OutsideTools = (signal: AbortSignal) => Promise<{
  /** Their results are not yet redacted. */
  tools: Tool[];
  gaps: { source: string; reason: string }[];
}>;
