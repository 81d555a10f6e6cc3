import type { VNode } from 'preact';
import { signal, useSignal } from '../signal.ts';
import { Icon } from './icon.tsx';

type Theme = 'light' | 'dark';

const key = 'lookout-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const system = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

/** A browser may forbid storage. The choice then lasts until the page is closed. */
function inStorage<T>(work: (storage: Storage) => T): T | undefined {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

const stored = inStorage((storage) => storage.getItem(key));
let chosen: Theme | undefined = stored === 'light' || stored === 'dark' ? stored : undefined;
const theme = signal(system());

function apply(): void {
  document.documentElement.dataset.theme = chosen ?? system();
  theme.set(chosen ?? system());
}

/** Choosing the system's own theme goes back to following it. */
function choose(next: Theme): void {
  chosen = next === system() ? undefined : next;
  inStorage((storage) => (chosen ? storage.setItem(key, chosen) : storage.removeItem(key)));
  apply();
}

apply();
systemIsDark.addEventListener('change', apply);

export function ThemeSwitch(): VNode {
  const other = useSignal(theme) === 'dark' ? 'light' : 'dark';
  const label = `Switch to the ${other} theme`;
  return (
    <button type="button" class="button quiet" aria-label={label} title={label} onClick={() => choose(other)}>
      <Icon name={other} />
    </button>
  );
}
