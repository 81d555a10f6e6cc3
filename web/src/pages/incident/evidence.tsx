import type { ComponentChildren, JSX } from 'preact';
import { createContext } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Evidence } from '../../../../src/domain/report.ts';
import { clip } from '../../../../src/domain/text.ts';
import { Time } from '../../components/index.ts';
import { Command, Part, useFew } from './parts.tsx';

/** The citation that was followed last. */
interface Visit {
  id: string;
  from: HTMLElement;
}

interface Trail {
  byId: ReadonlyMap<string, Evidence>;
  visit: Visit | null;
  setVisit(visit: Visit | null): void;
}

const Citations = createContext<Trail>({ byId: new Map(), visit: null, setVisit() {} });

export function Cited({ evidence, children }: { evidence: Evidence[]; children: ComponentChildren }): JSX.Element {
  const [visit, setVisit] = useState<Visit | null>(null);
  const byId = useMemo(() => new Map(evidence.map((one) => [one.id, one])), [evidence]);
  return <Citations.Provider value={{ byId, visit, setVisit }}>{children}</Citations.Provider>;
}

export function Cites({ ids }: { ids: readonly string[] }): JSX.Element {
  const { byId, setVisit } = useContext(Citations);
  return (
    <span class="rp-cites">
      {[...new Set(ids)]
        .flatMap((id) => byId.get(id) ?? [])
        .map(({ id, excerpt }) => (
          <button
            key={id}
            type="button"
            class="rp-cite"
            aria-label={`Evidence ${id}`}
            title={clip(excerpt.slice(0, 400), 160)}
            onClick={(event) => setVisit({ id, from: event.currentTarget })}
          >
            {id}
          </button>
        ))}
    </span>
  );
}

function Exhibit({ evidence: { id, source, at, query, excerpt } }: { evidence: Evidence }): JSX.Element {
  const { visit, setVisit } = useContext(Citations);
  const here = visit?.id === id ? visit : null;
  const element = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (!here) return;
    element.current?.focus({ preventScroll: true });
    element.current?.scrollIntoView({ block: 'center' });
  }, [here]);

  function goBack(): void {
    here?.from.focus({ preventScroll: true });
    here?.from.scrollIntoView({ block: 'center' });
    setVisit(null);
  }

  return (
    <li
      ref={element}
      class="rp-exhibit"
      tabIndex={-1}
      aria-current={here ? 'true' : undefined}
      onKeyDown={(event) => event.key === 'Escape' && goBack()}
    >
      <div class="rp-exhibit-head">
        <span class="rp-cite">{id}</span>
        <span class="rp-quiet">
          {source} · <Time at={at} />
        </span>
        {here && (
          <button type="button" class="button small rp-more" onClick={goBack}>
            Back to the citation <kbd>Esc</kbd>
          </button>
        )}
      </div>
      {query && <Command text={query} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long excerpt scrolls, and keys must reach it */}
      <pre tabIndex={0}>{excerpt}</pre>
    </li>
  );
}

export function EvidenceList(): JSX.Element | null {
  const { byId, visit } = useContext(Citations);
  const [first, toggle] = useFew([...byId.values()], 12);
  if (byId.size === 0) return null;
  const wanted = visit && byId.get(visit.id);
  const shown = wanted && !first.includes(wanted) ? [...first, wanted] : first;
  return (
    <Part title="Evidence" class="rp-panel">
      <ol class="rp-exhibits">
        {shown.map((one) => (
          <Exhibit key={one.id} evidence={one} />
        ))}
      </ol>
      {toggle}
    </Part>
  );
}
