import type { ComponentChildren, VNode } from 'preact';
import type { Severity } from '../../../src/domain/report.ts';
import { Icon } from './icon.tsx';

export type Tone = Severity | 'ok' | 'neutral';

/** Each colour has a shape of its own. */
export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return (
    <span class="badge" data-tone={tone}>
      {tone !== 'neutral' && <Icon name={tone} />}
      {children}
    </span>
  );
}
