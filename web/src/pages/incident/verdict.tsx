import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { send } from '../../api.ts';

/** Tells memory whether the diagnosis was right. */
export function Verdict({ path }: { path: string }): JSX.Element {
  const [given, setGiven] = useState<boolean | null>(null);
  const [outcome, setOutcome] = useState('');

  async function give(right: boolean): Promise<void> {
    try {
      await send('POST', `${path}/verdict`, { right });
      setGiven(right);
      setOutcome(right ? 'Remembered as right.' : 'Remembered as wrong.');
    } catch (error) {
      setOutcome(`Not saved. ${error instanceof Error ? error.message : ''}`);
    }
  }

  return (
    <div class="in-verdict">
      <span class="rp-quiet" role="status">
        {outcome || 'Is this diagnosis right?'}
      </span>
      <button type="button" class="button small" aria-pressed={given === true} onClick={() => give(true)}>
        Right
      </button>
      <button type="button" class="button small" aria-pressed={given === false} onClick={() => give(false)}>
        Wrong
      </button>
    </div>
  );
}
