/** What one check says of a fix. A reason is one sentence. */
export type Sign =
  /** `basis` is a clause: what was seen, or could not be asked. */
  | { state: 'well'; basis: string }
  /** `graceMs`: how long past the settling time this may still be left over from before the fix. */
  | { state: 'ill'; reason: string; graceMs: number }
  /** Neither can be told. With `lasting`, waiting past the settling time will not change that. */
  | { state: 'unknown'; reason: string; lasting?: boolean };
