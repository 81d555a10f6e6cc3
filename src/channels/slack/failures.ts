import { z } from 'zod';
import type { Posted } from '../../domain/chat.ts';
import type { HttpReply } from '../../domain/http.ts';
import { deliveryFrom } from '../delivery.ts';

export interface Failure {
  outcome: 'retry' | 'rejected';
  /** One sentence, without an address or a secret. */
  problem: string;
  fix?: string;
  afterMs?: number | undefined;
  /** Slack's name for the error. */
  code?: string;
  /** The call may have taken effect all the same. */
  unsure?: boolean;
}

// Only words in Slack's own style are repeated, so that an answer cannot bring a token into the log.
const refusal = z.object({
  error: z.string().regex(/^[a-z_]{1,60}$/),
  needed: z
    .string()
    .regex(/^[a-z_.:,]{1,120}$/)
    .optional()
    .catch(undefined),
});

const unsure = /^(internal_error|fatal_error|request_timeout|service_unavailable)$/;
const busy = /^(rate_?limited|message_limit_exceeded|team_added_to_org|org_login_required|update_failed)$/;

/** What an operator can put right is tried again, so that the messages are there once it is. */
const advice: [code: RegExp, outcome: Failure['outcome'], fix: string][] = [
  [/^not_in_channel$/, 'retry', 'Invite the app to the channel with /invite.'],
  [/^channel_not_found$/, 'retry', "Set channel to the channel's ID, and invite the app if it is private."],
  [
    /^(invalid_auth|not_authed|token_(expired|revoked)|account_inactive)$/,
    'retry',
    "Copy a current token from the app's settings.",
  ],
  [/^not_allowed_token_type$/, 'retry', 'Give token the bot token (xoxb-), and appToken the app-level one (xapp-).'],
  [/^missing_scope$/, 'retry', 'Add the scope to the app, and install it again.'],
  [/^is_archived$/, 'rejected', 'Unarchive the channel, or configure another.'],
  [
    /^(restricted_action|no_permission|access_denied|ekm_access_denied|team_access_not_granted)/,
    'rejected',
    'Ask an administrator of the workspace to let the app post there.',
  ],
  [
    /^(message_not_found|thread_not_found|cant_update_message|edit_window_closed|cannot_reply_to_message)$/,
    'rejected',
    'The earlier message is deleted, locked or from another app. See the incident in Lookout.',
  ],
  [
    /^(invalid_(blocks|metadata)|msg_(blocks_)?too_long|no_text)/,
    'rejected',
    'Lookout made a message that Slack does not take. Report this as a bug.',
  ],
];

function refusalIn(body: string): z.infer<typeof refusal> | undefined {
  try {
    return refusal.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** Why a call failed, given what came back. Slack refuses most things with a 200. */
export function failureOf(reply: HttpReply | undefined): Failure {
  if (!reply) return { outcome: 'retry', problem: "Slack's SDK could not make the request." };
  if (!reply.answered)
    return { outcome: 'retry', problem: `Slack ${reply.reason}.`, fix: 'Check url, and the network.', unsure: true };
  const { status, retryAfterMs: afterMs } = reply;
  if (status === 429) return { outcome: 'retry', problem: 'Slack answered 429: too many requests.', afterMs };
  const said = refusalIn(reply.body);
  if (!said) {
    const outcome = deliveryFrom(reply).outcome === 'rejected' ? 'rejected' : 'retry';
    if (status >= 500) return { outcome, problem: `Slack answered ${status}.`, afterMs, unsure: true };
    const fix = 'End url with /api, or leave it out. Redirects are not followed.';
    return { outcome, problem: `The answer (${status}) is not from Slack's API.`, fix, unsure: status < 300 };
  }
  const { error: code, needed } = said;
  const problem = `Slack answered ${code}${needed ? ` (it needs ${needed})` : ''}.`;
  if (unsure.test(code) || status >= 500) return { outcome: 'retry', problem, code, afterMs, unsure: true };
  if (busy.test(code)) return { outcome: 'retry', problem, code, afterMs };
  const [, outcome = 'rejected', fix = "Look the error up in Slack's API reference."] =
    advice.find(([pattern]) => pattern.test(code)) ?? [];
  return { outcome, problem, fix, code };
}

export function reasonOf({ problem, fix }: Failure): string {
  return fix ? `${problem} ${fix}` : problem;
}

export function notPosted(failure: Failure): Posted {
  const reason = reasonOf(failure);
  return failure.outcome === 'retry'
    ? { outcome: 'retry', reason, afterMs: failure.afterMs }
    : { outcome: 'rejected', reason };
}
