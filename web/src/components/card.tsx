import type { ComponentChildren, VNode } from 'preact';

interface CardProps {
  title?: ComponentChildren;
  /** Shown opposite the title. */
  actions?: ComponentChildren;
  class?: string;
  id?: string;
  children: ComponentChildren;
}

export function Card({ title, actions, class: extra, id, children }: CardProps): VNode {
  return (
    <section class={extra ? `card ${extra}` : 'card'} id={id}>
      {title && (
        <div class="card-head">
          <h2>{title}</h2>
          {actions}
        </div>
      )}
      {children}
    </section>
  );
}
