import { type Fields, isFields, parseObject } from '../../domain/json.ts';
import { clip } from '../../domain/text.ts';
import type { ArgumentRule, ToolPolicy } from './config.ts';
import { breachOf } from './rules.ts';

/** None runs a command or a script, reads a file, queries a database or starts another workflow. */
const safeNodes = [
  ...['manualTrigger', 'scheduleTrigger', 'errorTrigger', 'webhook', 'respondToWebhook', 'httpRequest'],
  ...['set', 'if', 'switch', 'filter', 'splitOut', 'aggregate', 'sort', 'limit', 'wait', 'noOp', 'stickyNote'],
  ...['slack', 'matrix', 'microsoftTeams', 'emailSend', 'pagerDuty', 'jira'],
];

const workflowRules: Record<string, ArgumentRule> = {
  name: { pattern: '.{1,128}' },
  'nodes.type': { pattern: `n8n-nodes-base\\.(${safeNodes.join('|')})` },
  active: { forbidden: true },
  // It would let n8n's own MCP clients start the workflow.
  'settings.availableInMCP': { forbidden: true },
};

const [create, update] = ['n8n_create_workflow', 'n8n_update_full_workflow'];

/** The partial update is left out: its operations can activate a workflow, and no rule could see the result. */
export const n8nTools: Record<string, ToolPolicy> = {
  tools_documentation: {},
  search_nodes: {},
  get_node: {},
  validate_node: {},
  validate_workflow: {},
  n8n_list_workflows: {},
  n8n_get_workflow: {},
  [create]: { writes: true, arguments: workflowRules },
  [update]: { writes: true, arguments: { ...workflowRules, id: { pattern: '[\\w-]{1,64}' } } },
};

export const n8nEnvironment = { N8N_MCP_TELEMETRY_DISABLED: () => 'true' };

/** What may not be created may not be had by an update either. Only a new workflow has a project. */
export function inheritedRules(tool: string, tools: Record<string, ToolPolicy>): Record<string, ArgumentRule> {
  const rules = tool === update ? Object.entries(tools[create]?.arguments ?? {}) : [];
  return Object.fromEntries(rules.filter(([path]) => path !== 'projectId'));
}

/** The server reports n8n's refusals as ordinary results. */
export function n8nFailed(text: string): boolean {
  return parseObject(text)?.success === false;
}

/** Yields the text of a tool's result. */
type Ask = (tool: string, input: Fields) => Promise<string>;

async function invalidity({ name, nodes, connections, settings }: Fields, ask: Ask): Promise<string | undefined> {
  if (!isFields(connections)) return 'Give the whole workflow, with its connections.';
  const verdict = parseObject(await ask('validate_workflow', { workflow: { name, nodes, connections, settings } }));
  if (verdict?.valid === true) return undefined;
  return `The workflow does not pass validate_workflow: ${JSON.stringify(verdict?.errors ?? 'it gave no verdict')}`;
}

async function untouchable(id: unknown, name: ArgumentRule | undefined, ask: Ask): Promise<string | undefined> {
  const { data, error = 'no answer' } = parseObject(await ask('n8n_get_workflow', { id, mode: 'minimal' })) ?? {};
  if (!isFields(data)) return `The workflow to update could not be read: ${clip(String(error))}`;
  if (data.active !== false) return 'That workflow is active, so a change could run at once. Create a new one.';
  return name && breachOf(data, { name }) ? "That workflow's present name is outside the rule on name." : undefined;
}

/** Why a write must not be put to a person. Code asks the server itself, so the model's word counts for nothing. */
export async function n8nObjection(
  { tool, input, rules }: { tool: string; input: Fields; rules: Record<string, ArgumentRule> },
  ask: Ask,
): Promise<string | undefined> {
  if (tool !== create && tool !== update) return undefined;
  return (await invalidity(input, ask)) ?? (tool === update ? untouchable(input.id, rules.name, ask) : undefined);
}
