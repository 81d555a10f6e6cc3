import type { ArgumentRule, McpServerConfig, ToolPolicy } from './config.ts';
import { inheritedRules, n8nTools } from './n8n.ts';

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
  n8n: n8nTools,
};

/** `nodes[].type` and `nodes.type` are one path. */
function byPlainPath(rules: Record<string, ArgumentRule> = {}): Record<string, ArgumentRule> {
  return Object.fromEntries(Object.entries(rules).map(([path, rule]) => [path.replaceAll('[]', ''), rule]));
}

/** The profile's tools and the listed ones. A listed rule replaces the profile's rule for that argument alone. */
export function allowlistOf({ profile, tools = {} }: McpServerConfig): Map<string, ToolPolicy> {
  const ready = new Map(Object.entries(profile ? profiles[profile] : {}));
  const listed = new Map(Object.entries(tools));
  const allowed = new Map<string, ToolPolicy>();
  for (const name of new Set([...ready.keys(), ...listed.keys()])) {
    const [base, policy] = [ready.get(name), listed.get(name)];
    const inherited = profile === 'n8n' ? inheritedRules(name, tools) : {};
    const rules = { ...base?.arguments, ...byPlainPath(inherited), ...byPlainPath(policy?.arguments) };
    // A profile's tool reads unless its table says otherwise, and then no configuration can unsay that.
    const writes = base ? Boolean(base.writes || policy?.writes) : policy?.writes;
    allowed.set(name, { ...policy, writes, arguments: rules });
  }
  return allowed;
}
