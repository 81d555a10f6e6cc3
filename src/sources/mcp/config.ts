import type { Secret, ServiceConfig } from '../../domain/services.ts';

export interface ArgumentRule {
  oneOf?: (string | number | boolean)[];
  /** A regular expression that the whole text must match. */
  pattern?: string;
  max?: number;
  forbidden?: boolean;
}

export interface ToolPolicy {
  /** By path: `namespace`, or `filter.namespace` for a nested one. */
  arguments?: Record<string, ArgumentRule>;
  approval?: boolean;
  /** `false` vouches for a tool whose server declares nothing. */
  writes?: boolean;
}

export interface Program {
  command: string[];
  env?: Record<string, Secret>;
  /** Where it starts. */
  cwd?: string;
  /** In milliseconds. */
  timeout: number;
}

export type McpServerConfig = (Program | ServiceConfig) & {
  name: string;
  profile?: 'grafana' | 'n8n';
  tools?: Record<string, ToolPolicy>;
};

/** The most bytes of one answer from a server. */
export const largestMessage = 4 * 2 ** 20;

/** Throws if the pattern is not a regular expression by itself, as `a)|(b` would escape the anchors. */
export function anchored(pattern: string): RegExp {
  return new RegExp(`^(?:${new RegExp(pattern).source})$`);
}
