import { z } from 'zod';
import { messageOf } from '../../../domain/errors.ts';
import { mapping, reject, text } from '../values.ts';

/** Takes the leading `(?i)` and the `(?P<name>` of Go's syntax, which operators know from Prometheus. */
const pattern = text.transform((value, context) => {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(value) ?? [];
  try {
    const compiled = new RegExp(value.slice(prefix.length).replaceAll('(?P<', '(?<'), `g${flags}`);
    return ''.search(compiled) === 0 ? reject(context, 'matches empty text. Use + in place of *.') : compiled;
  } catch (error) {
    // The engine's message quotes the pattern, which may be the very secret to hide.
    const reason = messageOf(error).split(': ').at(-1)?.toLowerCase();
    return reject(context, `is not a valid regular expression: ${reason}.`);
  }
});

export const redactSection = mapping({
  patterns: z.array(pattern).default([]).describe('Regular expressions to redact, on top of the built-in ones.'),
});
