export interface Alert {
  /** Identifies the label set. It is the same in every episode. */
  fingerprint: string;
  status: 'firing' | 'resolved';
  labels: Record<string, string>;
  annotations: Record<string, string>;
  startsAt: string;
  /** Only once resolved. */
  endsAt?: string;
  /** Text for people. It is never fetched. */
  generatorURL?: string;
}
