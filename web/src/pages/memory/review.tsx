import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { longestNote, type MemoryEntry } from '../../../../src/domain/memory.ts';
import { send } from '../../api.ts';
import { Failure } from '../../components/index.ts';
import { useAction } from '../shared/action.ts';
import { TextForm } from '../shared/form.tsx';

type Mode = 'choosing' | 'correcting' | 'forgetting';

/** What a curator can do to one entry. `changed` is told what happened, in a sentence. */
export function Review({ entry, changed }: { entry: MemoryEntry; changed(what: string): void }): VNode {
  const { standing, origin } = entry;
  const [mode, setMode] = useState<Mode>('choosing');
  const { busy, error, run, clear } = useAction();
  const root = useRef<HTMLDivElement>(null);
  const path = `/api/v1/memory/${encodeURIComponent(entry.id)}`;

  /** The pressed button goes away, so the focus moves to its entry. */
  function enter(next: Mode): void {
    root.current?.closest('li')?.focus({ preventScroll: true });
    clear();
    setMode(next);
  }

  async function change(what: string, ...request: Parameters<typeof send>): Promise<void> {
    await send(...request);
    enter('choosing');
    changed(`${what}: ${entry.title}`);
  }

  function button(words: string, act: () => unknown, look = ''): VNode {
    return (
      <button key={words} type="button" class={`button small ${look}`} aria-disabled={busy} onClick={act}>
        {words}
      </button>
    );
  }

  const confirm = () => run(() => change('Confirmed', 'POST', `${path}/confirm`));
  const markWrong = () => run(() => change('Marked wrong', 'POST', `${path}/correct`, { wrong: true }));
  const forget = () => run(() => change('Forgotten', 'DELETE', path));

  return (
    <div class="memory-review" ref={root}>
      {error && <Failure error={error} />}
      {mode === 'choosing' && (
        <div class="button-row">
          {standing === 'proposed' && button('Accept', confirm, 'primary')}
          {(standing === 'unreviewed' || standing === 'wrong') && button('Confirm', confirm)}
          {button('Correct', () => enter('correcting'))}
          {origin !== 'note' && standing !== 'wrong' && button('Mark wrong', markWrong)}
          {button('Forget', () => enter('forgetting'), 'quiet')}
        </div>
      )}
      {mode === 'correcting' && (
        <TextForm
          label={origin === 'note' ? 'The note, as it should read' : 'The real cause'}
          initial={origin === 'note' || standing === 'corrected' ? entry.text : ''}
          longest={longestNote}
          verb="Save correction"
          submit={({ text }) => change('Corrected', 'POST', `${path}/correct`, { text })}
          cancel={() => enter('choosing')}
        />
      )}
      {mode === 'forgetting' && (
        <div class="button-row">
          <p>This cannot be undone.{origin !== 'note' && ' A later incident or import may bring it back.'}</p>
          {button('Forget it', forget, 'primary')}
          {button('Keep it', () => enter('choosing'))}
        </div>
      )}
    </div>
  );
}
