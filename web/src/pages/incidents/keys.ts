const steps: Record<string, number> = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

/** The list's shortcuts move the real focus, so Enter and screen readers need nothing more. */
export function onListKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing || !(target instanceof HTMLElement)) return;
  const search = document.querySelector<HTMLInputElement>('#search');
  const leavesSearch = target === search && key === 'ArrowDown';
  if (target.matches('input, select, textarea') && !leavesSearch) return;

  if (key === '/') {
    event.preventDefault();
    search?.focus();
    search?.select();
    return;
  }

  const step = steps[key];
  if (!step) return;
  const rows = [...document.querySelectorAll<HTMLElement>('.incident-row')];
  const at = rows.indexOf(target);
  const next = at < 0 ? rows.find((row) => leavesSearch || row.getBoundingClientRect().top > 0) : rows[at + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
