import type { HttpService } from '../domain/http.ts';
import type { Channel } from '../domain/work.ts';
import { webhookChannel } from './webhook.ts';

const factories = {
  webhook: webhookChannel,
} satisfies Record<string, (http: HttpService) => Channel>;

interface ChannelSetup {
  type: keyof typeof factories;
  http: HttpService;
}

/**
 * Names each channel by its type and its place among those of that type: `webhook-1`. The name tells nothing of the
 * address, and messages that wait under it follow a corrected URL.
 */
export function createChannels(setups: readonly ChannelSetup[]): Map<string, Channel> {
  return new Map(
    setups.map(({ type, http }, index) => {
      const place = setups.slice(0, index + 1).filter((other) => other.type === type).length;
      return [`${type}-${place}`, factories[type](http)];
    }),
  );
}
