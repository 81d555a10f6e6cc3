import type { VNode } from 'preact';
import { useSession } from '../../api.ts';
import { Icon } from '../../components/icon.tsx';
import { useTyping } from '../shared/typing.ts';
import { type Query, refine } from './query.ts';

function Search({ query }: { query: Query }): VNode {
  const [text, type] = useTyping(query.q, (q) => refine({ q }));

  return (
    <div class="incident-search">
      <Icon name="search" />
      <input
        id="search"
        type="search"
        aria-label="Search incidents"
        aria-keyshortcuts="/"
        placeholder="Workload, alert or cause"
        autocomplete="off"
        spellcheck={false}
        maxLength={200}
        value={text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
      />
      {!text && <kbd>/</kbd>}
    </div>
  );
}

function Choice({ name, options, query }: { name: keyof Query; options: string[]; query: Query }): VNode {
  const value = query[name];
  const label = name === 'status' ? 'diagnosis' : name;
  return (
    <select
      aria-label={`Filter by ${label}`}
      data-set={value !== ''}
      value={value}
      onChange={({ currentTarget }) => refine({ [name]: currentTarget.value })}
    >
      <option value="">Any {label}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
}

export function Filters({ query }: { query: Query }): VNode {
  const { clusters } = useSession();
  return (
    <search class="incident-filters">
      <Search query={query} />
      <Choice name="state" options={['open', 'resolved']} query={query} />
      <Choice name="severity" options={['critical', 'warning', 'info']} query={query} />
      <Choice name="status" options={['concluded', 'inconclusive', 'degraded', 'healthy']} query={query} />
      {(clusters.length > 1 || query.cluster) && <Choice name="cluster" options={clusters} query={query} />}
    </search>
  );
}
