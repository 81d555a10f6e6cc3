import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './icon.tsx';

/** The children say what to do next. */
export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children && <div class="empty-body">{children}</div>}
    </div>
  );
}

interface FailureProps {
  error: Error | string;
  retry?: () => void;
  /** Whether older data is still shown below. */
  stale?: boolean;
}

export function Failure({ error, retry, stale }: FailureProps): VNode {
  return (
    <div class="failure" role="alert">
      <Icon name="warning" />
      <p>
        {stale && <strong>What you see may be out of date. </strong>}
        {typeof error === 'string' ? error : error.message}
      </p>
      {retry && (
        <button type="button" class="button small" onClick={() => retry()}>
          Retry
        </button>
      )}
    </div>
  );
}

export function Loading({ label = 'Loading…' }: { label?: string }): VNode {
  return (
    <p class="loading" role="status">
      {label}
    </p>
  );
}
