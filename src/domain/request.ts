import type { Alert } from './alerts.ts';

/** What to investigate. */
export type Target =
  | { type: 'cluster' }
  | { type: 'namespace'; namespace: string }
  /** `kind` is as a person would type it for kubectl (`deploy`, `Deployment`). With no namespace, any one will do. */
  | { type: 'object'; kind: string; name: string; namespace?: string };

export interface Request {
  /** What a person asked for; each must exist. When empty, the targets are the subjects of the alerts. */
  targets: Target[];
  alerts: Alert[];
}
