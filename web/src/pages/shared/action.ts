import { useRef, useState } from 'preact/hooks';

interface Action {
  busy: boolean;
  error: Error | undefined;
  /** Does nothing while earlier work is under way, so a double click sends once. */
  run(work: () => Promise<unknown>): Promise<void>;
  clear(): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const working = useRef(false);

  async function run(work: () => Promise<unknown>): Promise<void> {
    if (working.current) return;
    working.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    }
    working.current = false;
  }

  return { busy: state.busy, error: state.error, run, clear: () => setState({ busy: false }) };
}
