/** The right to review one repository's pull requests, which one replica has at a time. */
export interface UpdateTurn {
  repository: string;
  /** Rises with each claim. Settling an older one has no effect. */
  version: number;
  /** A digest of the comment on each pull request, by its number. */
  written: Record<string, string>;
}

export interface UpdateTurns {
  /** Undefined unless it is due. A turn that is never settled forgets `written`, since it may have written more. */
  claim(repository: string, now: number, until: number): Promise<UpdateTurn | undefined>;
  settle(turn: UpdateTurn, dueAt: number): Promise<void>;
}
