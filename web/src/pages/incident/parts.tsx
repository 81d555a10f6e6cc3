import type { ComponentChildren, JSX } from 'preact';
import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { plainLine } from '../../../../src/channels/render/plain.ts';
import { CopyButton } from '../../components/index.ts';

/** The level of the next heading, since a report stands at different depths on different pages. */
export const Depth = createContext(2);

export function Heading({ children, class: name }: { children: ComponentChildren; class: string }): JSX.Element {
  const Tag = `h${Math.min(useContext(Depth), 6)}` as 'h2';
  return <Tag class={name}>{children}</Tag>;
}

export function Deeper({ children }: { children: ComponentChildren }): JSX.Element {
  return <Depth.Provider value={useContext(Depth) + 1}>{children}</Depth.Provider>;
}

interface PartProps {
  title: string;
  class?: string;
  children: ComponentChildren;
}

export function Part({ title, class: name = '', children }: PartProps): JSX.Element {
  return (
    <section class={`rp-part ${name}`}>
      <Heading class="rp-label">{title}</Heading>
      <Deeper>{children}</Deeper>
    </section>
  );
}

/** Lets a field's path wrap at its dots, and a long name at its capitals, rather than inside a word. */
export function Dotted({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text
        .split(/(?<=\.)(?=[a-z])|(?<=[A-Za-z]{15}[a-z])(?=[A-Z])/)
        .flatMap((piece, at) => (at > 0 ? [<wbr key={at} />, piece] : [piece]))}
    </>
  );
}

/** One line, so that pasting it runs nothing that was not shown. */
export function Command({ text }: { text: string }): JSX.Element {
  const line = plainLine(text);
  return (
    <div class="rp-command">
      <code>{line}</code>
      <CopyButton text={line} />
    </div>
  );
}

/** The first `limit` items, and a button for the rest. */
export function useFew<T>(items: readonly T[], limit: number): [shown: readonly T[], toggle: JSX.Element | null] {
  const [all, setAll] = useState(false);
  if (items.length <= limit + 1) return [items, null];
  const toggle = (
    <button type="button" class="button small rp-more" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? 'Show fewer' : `Show ${items.length - limit} more`}
    </button>
  );
  return [all ? items : items.slice(0, limit), toggle];
}

type LinesProps = Omit<PartProps, 'children'> & { lines: ComponentChildren[] };

/** A panel of sentences, or nothing when there are none. */
export function Lines({ title, lines, class: name = '' }: LinesProps): JSX.Element | null {
  const [shown, toggle] = useFew(lines, 6);
  if (lines.length === 0) return null;
  return (
    <Part title={title} class={`rp-panel ${name}`}>
      <ul class="rp-lines">
        {shown.map((line, at) => (
          <li key={at}>{line}</li>
        ))}
      </ul>
      {toggle}
    </Part>
  );
}
