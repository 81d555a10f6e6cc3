import { createHash } from 'node:crypto';
import { Agent } from 'node:https';
import { checkSlack } from '../channels/slack/check.ts';
import { type SlackSetup, slackRoom } from '../channels/slack/room.ts';
import type { ChatRoom } from '../domain/chat.ts';
import type { Check } from '../domain/checks.ts';
import { messageOf } from '../domain/errors.ts';
import type { HttpService } from '../domain/http.ts';
import type { OutsideCall } from '../domain/ports.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { openHttpService, readAuthorities } from '../sources/http.ts';
import { observedService } from '../sources/observed-http.ts';

interface SlackSettings extends ServiceConfig {
  channel: string;
  appToken?: ServiceConfig['token'];
  users?: readonly unknown[] | undefined;
}

type OnCall = (call: OutsideCall) => void;

export function slackSetup(settings: SlackSettings, onCall: OnCall = () => {}): SlackSetup {
  const { url, channel, appToken, users, caFile, timeout } = settings;
  const open = (config: ServiceConfig): HttpService =>
    observedService(openHttpService(config), 'notifications', onCall);
  if (!appToken || !users?.length) return { http: open(settings), channel };
  const app = {
    http: open({ ...settings, token: appToken }),
    key: createHash('sha256').update(`${url} ${appToken()}`).digest('hex'),
    agent: caFile && /^https:/i.test(url) ? new Agent({ ca: readAuthorities(caFile) }) : undefined,
    timeout,
  };
  return { http: open(settings), channel, app };
}

export function openSlack(settings: SlackSettings, onCall?: OnCall): ChatRoom {
  return slackRoom(slackSetup(settings, onCall));
}

export async function examineSlack(name: string, settings: SlackSettings): Promise<Check> {
  try {
    return await checkSlack(name, slackSetup(settings));
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error) };
  }
}
