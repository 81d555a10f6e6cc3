import { expect, test } from 'vitest';
import { intentOf } from './intent.ts';

const read = (text, rest = {}) => intentOf({ type: 'message', text, mentionsLookout: false, ...rest });

test.each([
  ['STATUS!', { type: 'status' }],
  [' `Changes` ?', { type: 'changes' }],
  ['recheck.', { type: 'recheck' }],
  ['Help', { type: 'help' }],
  ['why?', { type: 'status' }],
  ['Why Deploy/API?', { type: 'why', text: 'deploy/api' }],
  ['why pod api-1 -n shop', { type: 'why', text: 'pod api-1 -n shop' }],
  ['Note: ask @ada about the Limit.', { type: 'note', text: 'ask @ada about the Limit.' }],
  ['Approve.', { type: 'approval', approve: true }],
  ['deny 0A1B2C', { type: 'approval', approve: false, code: '0a1b2c' }],
  ['approve?', { type: 'help' }],
  ['So, is the node full?!', { type: 'question', text: 'So, is the node full?!' }],
  ['is image app@sha256:1 there?', { type: 'question', text: 'is image app@sha256:1 there?' }],
])('%s is meant for Lookout', (text, intent) => expect(read(text)).toEqual(intent));

test.each([
  'the status is bad',
  'why not',
  'why though',
  'why would it',
  'I approve',
  'approve the other one',
  'noted',
  '???',
  '@U123 did you deploy?',
  'did you deploy, @ada:example.org?',
  'Ada Byron: did you deploy?',
  'ada, did you deploy?',
])('%s is talk among people', (text) => expect(read(text)).toBeUndefined());

test('a mention decides who is addressed', () => {
  expect(read('look at the node', { mentionsLookout: true })).toEqual({ type: 'question', text: 'look at the node' });
  expect(read(': status', { mentionsLookout: true })).toEqual({ type: 'status' });
  expect(read('', { mentionsLookout: true })).toEqual({ type: 'help' });
  expect(read('did you deploy Ada?', { mentionsOthers: true })).toBeUndefined();
});
