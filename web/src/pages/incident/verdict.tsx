import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { IncidentView } from '../../../../src/domain/views.ts';
import { send } from '../../api.ts';
import { Link } from '../../components/index.ts';

interface Props {
  path: string;
  standing: IncidentView['standing'];
  onGiven(): void;
}

function inWords(standing: Props['standing']): string {
  if (standing === 'confirmed') return 'Remembered as right.';
  return standing === 'wrong' ? 'Remembered as wrong.' : 'Is this diagnosis right?';
}

/** Tells memory whether the diagnosis was right, and shows what memory holds. */
export function Verdict({ path, standing, onGiven }: Props): JSX.Element {
  const [failure, setFailure] = useState('');

  async function give(right: boolean): Promise<void> {
    try {
      await send('POST', `${path}/verdict`, { right });
      setFailure('');
      onGiven();
    } catch (error) {
      setFailure(`Not saved. ${error instanceof Error ? error.message : ''}`);
    }
  }

  // A verdict never replaces a correction, so none is offered.
  if (standing === 'corrected') {
    return (
      <div class="in-verdict">
        <span class="rp-quiet" role="status">
          This diagnosis has been corrected in <Link href="/memory">memory</Link>.
        </span>
      </div>
    );
  }
  return (
    <div class="in-verdict">
      <span class="rp-quiet" role="status">
        {failure || inWords(standing)}
      </span>
      <button type="button" class="button small" aria-pressed={standing === 'confirmed'} onClick={() => give(true)}>
        Right
      </button>
      <button type="button" class="button small" aria-pressed={standing === 'wrong'} onClick={() => give(false)}>
        Wrong
      </button>
    </div>
  );
}
