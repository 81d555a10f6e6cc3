import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Icon } from './icon.tsx';

/** A page served over plain HTTP has no `navigator.clipboard`. */
function copyByCommand(text: string): boolean {
  function fill(event: ClipboardEvent): void {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  }
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  return copied;
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text);
  }
}

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): VNode {
  const [outcome, setOutcome] = useState<'Copied' | 'Could not copy' | null>(null);
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(null), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);
  return (
    <button
      type="button"
      class="button small"
      onClick={async () => setOutcome((await copy(text)) ? 'Copied' : 'Could not copy')}
    >
      <Icon name={outcome === 'Copied' ? 'ok' : 'copy'} />
      <span aria-live="polite">{outcome ?? label}</span>
    </button>
  );
}
