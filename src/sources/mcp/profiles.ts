import type { McpServerConfig, ToolPolicy } from './config.ts';

// Both become part of a URL's path in Grafana's data source proxy.
const datasourceUid = { pattern: '[\\w-]{1,40}' };
const labelName = { pattern: '[A-Za-z_][\\w.]{0,199}' };
// It would reach another Google Cloud project than the data source's own.
const projectName = { forbidden: true };

const profiles: Record<NonNullable<McpServerConfig['profile']>, Record<string, ToolPolicy>> = {
  grafana: {
    list_datasources: {},
    query_prometheus: { arguments: { datasourceUid, projectName } },
    list_prometheus_metric_names: { arguments: { datasourceUid, projectName } },
    list_prometheus_label_values: { arguments: { datasourceUid, labelName, projectName } },
    query_loki_logs: { arguments: { datasourceUid } },
    list_loki_label_names: { arguments: { datasourceUid } },
    list_loki_label_values: { arguments: { datasourceUid, labelName } },
  },
};

/** The profile's tools and the listed ones. A listed rule replaces the profile's rule for that argument alone. */
export function allowlistOf({ profile, tools = {} }: McpServerConfig): Map<string, ToolPolicy> {
  const allowed = new Map(Object.entries(profile ? profiles[profile] : {}));
  for (const [name, policy] of Object.entries(tools)) {
    allowed.set(name, { ...policy, arguments: { ...allowed.get(name)?.arguments, ...policy.arguments } });
  }
  return allowed;
}
