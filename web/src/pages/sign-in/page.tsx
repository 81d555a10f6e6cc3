import './sign-in.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../../components/icon.tsx';
import { Failure } from '../../components/index.ts';
import { ThemeSwitch } from '../../components/theme-switch.tsx';
import { useTitle } from '../../router.ts';
import { signIn } from '../../session.ts';

/** Stands in for whatever page the address names, so signing in leads there. */
export function SignInPage({ notice }: { notice: string | undefined }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  useTitle('Sign in');
  useLayoutEffect(() => field.current?.focus(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setError(null);
    await signIn(field.current?.value ?? '').catch((cause: Error) => {
      setError(cause);
      field.current?.focus();
      field.current?.select();
    });
    setBusy(false);
  }

  const problem = error ?? (busy ? undefined : notice);
  return (
    <main class="sign-in stack">
      <div class="sign-in-top">
        <span class="brand">
          <Icon name="eye" />
          Lookout
        </span>
        <ThemeSwitch />
      </div>
      <form class="card stack" onSubmit={submit}>
        <h1>Sign in</h1>
        {problem && <Failure error={problem} />}
        <div class="sign-in-field">
          <label for="token">Token</label>
          <input
            id="token"
            ref={field}
            type="password"
            autocomplete="current-password"
            required
            aria-invalid={error !== null}
            aria-describedby="token-help"
          />
          <p id="token-help" class="muted">
            Use your own token, or <code>server.apiToken</code> from the server's configuration.
          </p>
        </div>
        <button type="submit" class="button primary" aria-disabled={busy}>
          Sign in
        </button>
      </form>
    </main>
  );
}
