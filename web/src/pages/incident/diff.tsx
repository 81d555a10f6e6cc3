import type { JSX } from 'preact';
import { showField } from '../../../../src/channels/render/fields.ts';
import type { FieldChange } from '../../../../src/domain/report.ts';
import { Dotted, useFew } from './parts.tsx';

function words(text: string): string[] {
  return text.split(/([^\p{L}\p{N}]+)/u);
}

/** Marks the words between what both values start and end with. */
function Value({ text, other }: { text: string; other: string }): JSX.Element {
  const [own, theirs] = [words(text), words(other)];
  const shortest = Math.min(own.length, theirs.length);
  let head = 0;
  while (head < shortest && own[head] === theirs[head]) head++;
  let tail = 0;
  while (head + tail < shortest && own.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  return (
    <span>
      {own.slice(0, head).join('')}
      <b>{own.slice(head, own.length - tail).join('')}</b>
      {own.slice(own.length - tail).join('')}
    </span>
  );
}

export function Diff({ fields }: { fields: FieldChange[] }): JSX.Element | null {
  const [shown, toggle] = useFew(fields, 3);
  if (fields.length === 0) return null;
  return (
    <>
      <ul class="rp-diff">
        {shown.map(showField).map(({ path, from, to }) => (
          <li key={path}>
            <div class="rp-diff-path">
              <Dotted text={path} />
            </div>
            <del>
              <span class="visually-hidden">was </span>
              <Value text={from} other={to} />
            </del>
            <ins>
              <span class="visually-hidden">now </span>
              <Value text={to} other={from} />
            </ins>
          </li>
        ))}
      </ul>
      {toggle}
    </>
  );
}
