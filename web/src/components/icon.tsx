import type { VNode } from 'preact';

const shapes = {
  critical: 'M5.4 1.8h5.2l3.6 3.6v5.2l-3.6 3.6H5.4l-3.6-3.6V5.4ZM8 5v3.3M8 11h.01',
  warning: 'M8 2 14.5 13.5h-13ZM8 6.8v2.2M8 11.3h.01',
  info: 'M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8ZM8 7.7V11M8 5h.01',
  ok: 'm3 8.5 3.3 3.3L13 4.5',
  eye: 'M1 8c1.9-3.2 4.1-4.8 7-4.8s5.1 1.6 7 4.8c-1.9 3.2-4.1 4.8-7 4.8S2.9 11.2 1 8ZM8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4Z',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.5 10.5 14 14',
  copy: 'M5.5 5.5h8v8h-8ZM2.5 10.5v-8h8',
  light:
    'M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6ZM8 1v1.3M8 13.7V15M1 8h1.3M13.7 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1',
  dark: 'M13.8 9.6A6 6 0 0 1 6.4 2.2a6 6 0 1 0 7.4 7.4Z',
};

/** Decoration: the words beside it carry the meaning. */
export function Icon({ name }: { name: keyof typeof shapes }): VNode {
  return (
    <svg class="icon" width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">
      <path d={shapes[name]} />
    </svg>
  );
}
