import { z } from 'zod';
import { placeholderPattern, placeholders } from '../../../domain/links.ts';
import { didYouMean } from '../../../domain/near.ts';
import { mapping, reject, text } from '../values.ts';

const known: readonly string[] = placeholders;

const template = text.max(2000, 'must be at most 2,000 characters long.').transform((given, context) => {
  const value = given.trim();
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return reject(context, 'must be a URL that starts with http(s)://.');
  if (url.username || url.password) return reject(context, 'must hold no credentials: everyone in the room sees it.');
  if (/[{}]/.test(url.host)) {
    return reject(context, 'must have no placeholder in its host. Give one link for each host, with clusters.');
  }
  const unknown = [...value.matchAll(placeholderPattern)].find(([, name = '']) => !known.includes(name))?.[1];
  if (unknown === undefined) return value;
  const hint = didYouMean(unknown, known) ?? `The placeholders are: ${known.join(', ')}.`;
  return reject(context, `has an unknown placeholder {${unknown.slice(0, 40)}}. ${hint}`);
});

export const clusterNames = z.array(text).min(1, 'must name a cluster. Leave it out for all.');

export const linksSection = z
  .array(
    mapping({
      text: text.max(40, 'must be at most 40 characters long.').describe('What the link is called.'),
      url: template.describe(`A URL with placeholders in braces: ${known.join(', ')}.`),
      clusters: clusterNames.optional().describe('Only for incidents in these clusters.'),
    }),
  )
  .max(10, 'must have at most 10 entries.');
