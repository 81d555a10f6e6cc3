import { expect, it } from 'vitest';
import { configSchema } from '../schema.ts';

const schema = configSchema('/');
const slack = { type: 'slack', token: 't', channel: 'C01' };
const link = (url) => ({ links: [{ text: 'x', url }] });

it("defaults to Slack's address, and to users who cannot approve", () => {
  const { notify } = schema.parse({ notify: [{ ...slack, appToken: 'a', users: [{ id: 'U01' }] }] });
  expect(notify).toMatchObject([{ url: 'https://slack.com/api/', users: [{ id: 'U01', can: ['ask', 'curate'] }] }]);
});

it.each([
  [link('https://g.example/{namspace}'), 'unknown placeholder {namspace}. Did you mean'],
  [link('https://{cluster}.example/'), 'no placeholder in its host'],
  [link('javascript:alert(1)'), 'starts with http(s)://'],
  [link('https://me:pw@g.example/'), 'no credentials'],
  [{ notify: [{ ...slack, channel: '#ops' }] }, "a channel's id"],
  [{ notify: [{ ...slack, users: [{ id: 'U01' }] }] }, 'is required with users'],
  [{ notify: [{ type: 'matrix', url: 'https://m.example', token: 't', room: '#ops:m.example' }] }, 'not its alias'],
  [{ clusters: [{ name: 'prod' }], notify: [{ ...slack, match: { clusters: ['prd'] } }] }, 'not configured'],
])('refuses %j', (config, message) => {
  expect(schema.safeParse(config).error?.issues.map((issue) => issue.message)).toEqual([
    expect.stringContaining(message),
  ]);
});
