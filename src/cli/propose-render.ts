import { plain, plainLine, visibleJson } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { fenced } from '../domain/forge-text.ts';
import type { Drafted, Patch } from '../domain/proposals.ts';
import { pullRequestBody } from '../remedy/patch/body.ts';
import { holdsPlaceholder } from '../remedy/patch/secrets.ts';

const HIDDEN = 'A line of the diff hides a secret, so git apply will not take it. Make the change by hand.';
const parts = ['cause', 'change', 'why', 'expect', 'risk'] as const;

export function bodyLines({ body }: Patch): string[] {
  return parts.map((part) => `${part.toUpperCase().padEnd(8)}${plainLine(body[part])}`);
}

function explanation(patch: Patch): string {
  const { title, unrendered, repository, diff } = patch;
  const lines = [
    title,
    '',
    ...bodyLines(patch),
    '',
    ...(unrendered ? [plainLine(`Not rendered, so only the files were checked: ${unrendered}`)] : []),
    ...(holdsPlaceholder(diff) ? [HIDDEN] : []),
    plainLine(`Against ${repository}. Nothing was changed.`),
  ];
  return plain(`${lines.join('\n')}\n\n`);
}

/** A pipe gets the diff's exact bytes. A terminal must not obey a file's control characters. */
export function renderDrafted(drafted: Drafted, format: Format, terminal = false): { stdout: string; stderr: string } {
  if ('refused' in drafted) {
    const stdout = format === 'json' ? `${visibleJson({ refused: drafted.refused }, 2)}\n` : '';
    return { stdout, stderr: `No patch. ${plainLine(drafted.refused)}\n` };
  }
  const { patch } = drafted;
  if (format === 'json') return { stdout: `${visibleJson(patch, 2)}\n`, stderr: '' };
  if (format === 'markdown')
    return {
      stdout: plain(`${pullRequestBody(patch)}\n${fenced(patch.diff.replace(/\r?\n$/, ''), 'diff')}\n`),
      stderr: '',
    };
  return { stdout: terminal ? plain(patch.diff) : patch.diff, stderr: explanation(patch) };
}
