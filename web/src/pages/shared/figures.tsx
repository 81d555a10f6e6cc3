import './shared.css';
import type { ComponentChildren, VNode } from 'preact';

/** A row of large numbers, each under its name. */
export function Figures({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="figure-row">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
