import './shared.css';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useSession } from '../../api.ts';
import { Failure } from '../../components/index.ts';
import { useAction } from './action.ts';

interface FormProps {
  label: string;
  placeholder?: string;
  initial?: string;
  longest: number;
  /** The words on its button. */
  verb: string;
  /** Gets the trimmed values, the main one as `text`. If it rejects, the reason is shown and what was typed stays. */
  submit(values: Record<string, string>): Promise<unknown>;
  /** For a form that opens on request, which then takes the focus. */
  cancel?: () => void;
  /** More fields. */
  children?: ComponentChildren;
}

export function TextForm({ label, placeholder, initial, longest, verb, submit, cancel, children }: FormProps): VNode {
  const { busy, error, run } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  const opened = cancel !== undefined;
  useLayoutEffect(() => void (opened && box.current?.focus()), [opened]);

  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    const values = [...new FormData(event.target as HTMLFormElement)];
    void run(() => submit(Object.fromEntries(values.map(([name, value]) => [name, String(value).trim()]))));
  }

  function onKeyDown({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    if (key === 'Enter' && (ctrlKey || metaKey)) box.current?.form?.requestSubmit();
  }

  return (
    <form class="text-form" onSubmit={onSubmit} onKeyDown={onKeyDown}>
      <label class="text-form-main">
        <span>{label}</span>
        <textarea
          ref={box}
          name="text"
          rows={2}
          required
          maxLength={longest}
          placeholder={placeholder}
          defaultValue={initial}
        />
      </label>
      {error && <Failure error={error} />}
      <div class="text-form-row">
        {children}
        <div class="button-row">
          {cancel && (
            <button type="button" class="button quiet" onClick={cancel}>
              Cancel
            </button>
          )}
          <button type="submit" class="button primary" aria-disabled={busy}>
            {verb}
          </button>
        </div>
      </div>
    </form>
  );
}

export function Field({ name, label, example }: { name: string; label: string; example: string }): VNode {
  return (
    <label class="text-form-field">
      <span>{label}</span>
      <input name={name} placeholder={example} autocomplete="off" autocapitalize="off" spellcheck={false} />
    </label>
  );
}

/** Nothing when there is no choice. */
export function ClusterField(): VNode | null {
  const { clusters } = useSession();
  if (clusters.length < 2) return null;
  return (
    <label class="text-form-field">
      <span>Cluster</span>
      <select name="cluster">
        {clusters.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
