/** One line of `lookout doctor`. It holds no secret. */
export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  fix?: string;
}

/** One row of the can-i table. */
export interface PermissionRow {
  cluster: string;
  verbs: string[];
  resource: string;
  expected: 'allowed' | 'denied';
  /** Whether it is allowed in the whole cluster. */
  allowed: boolean;
  /** Where it is allowed, if only in some namespaces. */
  namespaces: string[];
  status: Check['status'];
}
