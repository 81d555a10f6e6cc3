import { fenced, inert } from '../../domain/forge-text.ts';
import { describeRef } from '../../domain/objects.ts';
import type { Effect, Patch, Tier } from '../../domain/proposals.ts';
import { count } from '../../domain/text.ts';
import { holdsPlaceholder } from './secrets.ts';

const MAX_EFFECT_LINES = 40;

function effectLines({ object, action, fields, origin }: Effect): string[] {
  const changes = fields.map(({ path, from, to }) => {
    const line = `  ${path}: ${from ?? '(none)'} → ${to ?? '(none)'}`;
    return [line, `  ${path}`].find((each) => !holdsPlaceholder(each)) ?? '  (a field that is not shown)';
  });
  return [`${action} ${describeRef(object)}${origin ? ` (${origin})` : ''}`, ...changes];
}

function evidence({ effects, unrendered }: Patch): string[] {
  const lines = effects.flatMap(effectLines);
  const more = lines.length > MAX_EFFECT_LINES ? [`and ${count(lines.length - MAX_EFFECT_LINES, 'more line')}`] : [];
  const reason = unrendered && !holdsPlaceholder(unrendered) ? ` ${inert(unrendered)}` : '';
  return [
    unrendered
      ? `**Not rendered.**${reason} Read from the files alone:`
      : 'Rendered before and after, this is all that differs:',
    fenced([...lines.slice(0, MAX_EFFECT_LINES), ...more].join('\n'), 'text'),
  ];
}

/** Markdown in which the patch's own words can mention, link and command nothing. */
export function pullRequestBody(
  patch: Patch,
  { incidentUrl, tier }: { incidentUrl?: string | undefined; tier?: Tier | undefined } = {},
): string {
  const { cause, change, why, expect, risk } = patch.body;
  const link = incidentUrl && /^https?:\/\/[^\s<>]+$/.test(incidentUrl) ? `[Incident](<${incidentUrl}>)` : undefined;
  const facts = [
    patch.kind === 'model' ? 'Written by a model and checked by Lookout' : 'Computed by Lookout',
    tier && `Tier ${tier}`,
    patch.reverts && `Undoes ${patch.kind === 'revert-commit' ? '' : 'part of '}${inert(patch.reverts)}`,
    link,
  ];
  const parts = [
    ...['## CAUSE', inert(cause), '## CHANGE', inert(change), ...evidence(patch)],
    ...['## WHY', inert(why), '## EXPECT', inert(expect), '## RISK', inert(risk)],
    '---',
    `${facts.filter(Boolean).join(' · ')}. Nothing changes until a person merges this.`,
  ];
  return `${parts.join('\n\n')}\n`;
}
