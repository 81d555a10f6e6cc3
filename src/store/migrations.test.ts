import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { migrations } from './migrations.ts';

const released = ['7338aeabb63af39e'];

it('leaves each released migration as it was, since a database that has run it never runs it again', () => {
  const digests = migrations.slice(0, released.length).map((statements) => {
    const text = statements.join(';').replace(/\s+/g, ' ');
    return createHash('sha256').update(text).digest('hex').slice(0, 16);
  });
  expect(digests).toEqual(released);
});
