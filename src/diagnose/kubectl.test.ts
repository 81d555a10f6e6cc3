import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shellWord } from './kubectl.ts';

test.for(['plain', 'a b', '$(echo x)', "it's", '`id`;*'])('%s reaches a command as one word', (word) => {
  expect(execFileSync('sh', ['-c', `printf '[%s]' ${shellWord(word)}`], { encoding: 'utf8' })).toBe(`[${word}]`);
});
