import './shared.css';
import type { ComponentChildren, VNode } from 'preact';
import type { useApi } from '../../api.ts';
import { Failure, Loading } from '../../components/index.ts';

interface LoadedProps<T> {
  from: ReturnType<typeof useApi<T>>;
  children(data: T): ComponentChildren;
}

/** After a failure, the last answer stays below it, marked as stale. */
export function Loaded<T>({ from: { data, error, reload }, children }: LoadedProps<T>): VNode {
  return (
    <>
      {error && <Failure error={error} retry={reload} stale={data !== undefined} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
