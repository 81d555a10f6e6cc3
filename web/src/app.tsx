import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { standing } from './api.ts';
import { Failure, Loading } from './components/index.ts';
import { TopBar } from './components/top-bar.tsx';
import { followChanges } from './live.ts';
import { SignInPage } from './pages/sign-in/page.tsx';
import { useAddress, useTitle } from './router.ts';
import { routeOf } from './routes.tsx';
import { resumeSession, signOut } from './session.ts';
import { useSignal } from './signal.ts';

/** Its effect runs before the page's, so a page may give a better title. */
function Title({ text }: { text: string }): null {
  useTitle(text);
  return null;
}

function Page({ path }: { path: string }): VNode {
  const [crash, retry] = useErrorBoundary((error) => console.error(error));
  const { title, page } = routeOf(path);
  return (
    <>
      <Title text={title} />
      {crash ? <Failure error="This page could not be drawn. The browser's console says why." retry={retry} /> : page}
    </>
  );
}

function Shell(): VNode {
  const { pathname } = useAddress();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  const [failure, setFailure] = useState<Error | null>(null);
  useEffect(followChanges, []);

  // A browser does this much on a full load: a screen reader and the Tab key start from the new content.
  useLayoutEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
    setFailure(null);
  }, [pathname]);

  const leave = (): void => void signOut().catch(setFailure);
  return (
    <>
      <a class="skip-link button" href="#content">
        Skip to content
      </a>
      <TopBar path={pathname} onSignOut={leave} />
      <main id="content" class="shell-main" ref={main} tabIndex={-1}>
        {failure && <Failure error={`You are still signed in. ${failure.message}`} retry={leave} />}
        <Page key={pathname} path={pathname} />
      </main>
    </>
  );
}

export function App(): VNode {
  const now = useSignal(standing);
  if (now.state === 'in') return <Shell />;
  if (now.state === 'out') return <SignInPage notice={now.notice} />;
  return (
    <main class="shell-main">
      <h1 class="visually-hidden">Lookout</h1>
      {now.error ? <Failure error={now.error} retry={resumeSession} /> : <Loading />}
    </main>
  );
}
