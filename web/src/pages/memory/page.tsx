import { useTyping } from '../shared/typing.ts';
import './memory.css';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { longestNote, type MemoryEntry } from '../../../../src/domain/memory.ts';
import { send, useApi, useSession } from '../../api.ts';
import { Icon } from '../../components/icon.tsx';
import { Card, Empty, Link } from '../../components/index.ts';
import { navigate, pathWith } from '../../router.ts';
import { cleaned } from '../incident/clean.ts';
import { Field, TextForm } from '../shared/form.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { Filter, hereWith, type Page, Pager, useParam } from '../shared/paged.tsx';
import { Entry, standingWords } from './entry.tsx';

function Search({ search }: { search: string }): VNode {
  const [text, type] = useTyping(search, (q) => navigate(hereWith({ q, cursor: '' }), { replace: search !== '' }));

  return (
    <div class="memory-search">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search memory"
        placeholder="Search by workload, cause or fix"
        autocomplete="off"
        maxLength={200}
        value={text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
      />
    </div>
  );
}

function NoteForm({ saved, cancel }: { saved(): void; cancel(): void }): VNode {
  async function submit({ text, kind, name, namespace }: Record<string, string>): Promise<void> {
    const about = Boolean(kind || name || namespace);
    if (about && !(kind && name)) throw new Error('A note about an object needs its kind and its name.');
    const object = about ? { kind, name, namespace: namespace || undefined } : undefined;
    await send('POST', '/api/v1/memory/notes', { text, object });
    saved();
  }
  return (
    <Card>
      <TextForm
        label="What should Lookout remember?"
        placeholder="Takes 3 minutes to warm up after a restart."
        longest={longestNote}
        verb="Save note"
        submit={submit}
        cancel={cancel}
      >
        <Field name="kind" label="Kind (optional)" example="Deployment" />
        <Field name="name" label="Name" example="api" />
        <Field name="namespace" label="Namespace" example="shop" />
      </TextForm>
    </Card>
  );
}

function Nothing({ narrowed, more }: { narrowed: boolean; more: boolean }): VNode {
  if (more) return <Empty title="No match among these entries">The search goes on with the older ones.</Empty>;
  if (narrowed) {
    return (
      <Empty title="No entry matches">
        <p>An entry must hold every word. Try fewer.</p>
        <Link href="/memory" class="button">
          Clear search and filter
        </Link>
      </Empty>
    );
  }
  return (
    <Empty title="Nothing is remembered yet">
      <p>When an incident resolves, Lookout keeps its cause and what fixed it. To start from your own postmortems:</p>
      <pre>lookout memory import postmortems/</pre>
    </Empty>
  );
}

export function MemoryPage(): VNode {
  const query = { search: useParam('q'), standing: useParam('standing'), cursor: useParam('cursor') };
  const path = pathWith('/api/v1/memory', { ...query, limit: '20' });
  const memory = useApi<Page<MemoryEntry>>(path, { live: true, keep: true });
  const curates = useSession().can.includes('curate');
  const [writing, setWriting] = useState(false);
  const [notice, setNotice] = useState('');
  const opener = useRef<HTMLButtonElement>(null);

  function changed(what: string): void {
    setNotice(what);
    memory.reload();
  }

  function close(): void {
    setWriting(false);
    opener.current?.focus();
  }

  function saved(): void {
    close();
    navigate('/memory');
    changed('The note is saved.');
  }

  return (
    <div class="stack">
      <div class="page-head">
        <h1>Memory</h1>
        <p class="muted">What Lookout recalls when trouble looks familiar{curates || '. Changing it needs “curate”'}</p>
        <p class="visually-hidden" role="status">
          {notice}
        </p>
      </div>
      <div class="memory-tools">
        <Search search={query.search} />
        <Filter name="standing" options={standingWords} />
        {curates && (
          <button type="button" class="button" ref={opener} aria-expanded={writing} onClick={() => setWriting(true)}>
            Add a note
          </button>
        )}
      </div>
      {writing && <NoteForm saved={saved} cancel={close} />}
      <Loaded from={memory}>
        {({ items, next }) => (
          <>
            {items.length === 0 ? (
              <Nothing narrowed={Object.values(query).some(Boolean)} more={next !== null} />
            ) : (
              <ol class="ruled-list" aria-label="Entries" aria-busy={memory.loading}>
                {items.map((entry) => (
                  <Entry key={entry.id} entry={cleaned(entry)} changed={curates ? changed : undefined} />
                ))}
              </ol>
            )}
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </div>
  );
}
