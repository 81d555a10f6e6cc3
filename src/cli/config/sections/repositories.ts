import { z } from 'zod';
import { oneCredential, serviceKeys } from '../service.ts';
import { mapping, reject, resolvePath, text, timeLimit, uniqueNames } from '../values.ts';

function address(dir: string): z.ZodType<string, string> {
  return text.transform((given, context) => {
    const value = given.trim();
    if (!/^[^/\\]{2,}:/.test(value)) return resolvePath(dir, value);
    const url = URL.canParse(value) ? new URL(value) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) {
      return reject(context, 'must start with http(s)://, or be a local path. SSH is not supported.');
    }
    if (url.username || url.password || url.search || url.hash) {
      return reject(context, 'must hold no credentials and no query. Use token or basicAuth.');
    }
    return url.href;
  });
}

export function repositoriesSection(dir: string) {
  const keys = serviceKeys(dir);
  const repository = mapping({
    name: text.describe('The name in reports.'),
    ...keys,
    url: address(dir).describe('An HTTP(S) address, or a local path.'),
    branch: text
      .regex(/^(?![-/])(?!.*\.\.)[^\s~^:?*[\\]+$/, 'must be the name of one branch.')
      .optional()
      .describe("Default: the repository's default branch."),
    token: keys.token.describe('An access token, sent as the password of HTTP basic authentication.'),
    timeout: timeLimit.prefault('60s').describe('How long one fetch may take.'),
  });
  return z.array(repository.superRefine(oneCredential)).superRefine(uniqueNames);
}
