import type { VNode } from 'preact';
import { useSession } from '../api.ts';
import { Icon } from './icon.tsx';
import { Link } from './link.tsx';
import { ThemeSwitch } from './theme-switch.tsx';

const sections = {
  Incidents: '/',
  Tasks: '/tasks',
  Proposals: '/proposals',
  Sweeps: '/sweeps',
  Audits: '/audits',
  Memory: '/memory',
  Rules: '/rules',
  Runs: '/runs',
};

export function TopBar({ path, onSignOut }: { path: string; onSignOut(): void }): VNode {
  const { name, version } = useSession();
  const current = `/${path.split('/')[1]}`.replace(/^\/incidents$/, '/');
  return (
    <header class="top-bar">
      <div class="top-bar-row">
        <Link href="/" class="brand" title={`Lookout ${version}`}>
          <Icon name="eye" />
          Lookout
        </Link>
        <nav class="top-nav" aria-label="Sections">
          {Object.entries(sections).map(([label, href]) => (
            <Link key={href} href={href} aria-current={href === current ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        <div class="top-tools">
          <span class="top-user muted">{name ?? 'API token'}</span>
          <ThemeSwitch />
          <button type="button" class="button quiet" onClick={onSignOut}>
            Sign out
          </button>
        </div>
      </div>
    </header>
  );
}
