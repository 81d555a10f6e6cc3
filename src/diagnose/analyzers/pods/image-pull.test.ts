import { expect, test } from 'vitest';
import { app, event, pod, reportOn, waiting } from '../../testing/cluster.ts';

const image = 'registry.example/denied/timeout:401';

test.for([
  [`failed to resolve reference "${image}": ${image}: not found`, 'image-not-found'],
  ['manifest unknown: manifest unknown', 'image-not-found'],
  ['pull access denied, repository does not exist or may require authorization', 'image-pull-denied'],
  ['failed to fetch anonymous token: unexpected status: 403 Forbidden', 'image-pull-denied'],
  ['dial tcp: lookup registry.example: no such host', 'image-registry-unreachable'],
  ['429 Too Many Requests - Server message: toomanyrequests', 'image-registry-rate-limited'],
  ['no match for platform in manifest: not found', 'wrong-architecture'],
  [undefined, 'image-pull-failed'],
])('%s is %s, whatever words the image name holds', async ([said, cause]) => {
  const api = pod('api', app({ image }), { app: waiting('ImagePullBackOff', `Back-off pulling image "${image}"`) });
  const events = said ? [event('Pod/api', 'Failed', `Failed to pull image "${image}": ${said}`)] : [];
  expect((await reportOn([api, events])).findings[0].cause).toBe(cause);
});
