import type { VNode } from 'preact';
import { Empty, Link } from './components/index.ts';
import { AuditPage, AuditsPage } from './pages/audits/page.tsx';
import { IncidentPage } from './pages/incident/page.tsx';
import { IncidentsPage } from './pages/incidents/page.tsx';
import { MemoryPage } from './pages/memory/page.tsx';
import { ProposalsPage } from './pages/proposals/page.tsx';
import { ProposalPage } from './pages/proposals/proposal.tsx';
import { RulesPage } from './pages/rules/page.tsx';
import { RunPage, RunsPage } from './pages/runs/page.tsx';
import { SweepsPage } from './pages/sweeps/page.tsx';
import { TasksPage } from './pages/tasks/page.tsx';
import { TaskPage } from './pages/tasks/task.tsx';

interface Route {
  title: string;
  page: VNode;
}

function NotFound(): VNode {
  return (
    <div class="stack">
      <h1>Not found</h1>
      <Empty title="There is no page at this address">
        <Link href="/">Go to the incidents</Link>
      </Empty>
    </div>
  );
}

export function routeOf(path: string): Route {
  const [, section = '', id] = /^\/(\w*)(?:\/([\w.:-]+))?\/?$/.exec(path) ?? [undefined, 'unknown'];
  if (section === 'incidents' && id) return { title: `Incident ${id}`, page: <IncidentPage id={id} /> };
  if (section === 'runs' && id) return { title: `Run ${id}`, page: <RunPage id={id} /> };
  if (section === 'proposals' && id) return { title: `Proposal ${id}`, page: <ProposalPage id={id} /> };
  if (section === 'tasks' && id) return { title: `Task ${id}`, page: <TaskPage id={id} /> };
  if (section === 'audits' && id) return { title: `Audit ${id}`, page: <AuditPage id={id} /> };
  switch (id ? 'unknown' : section) {
    case '':
      return { title: 'Incidents', page: <IncidentsPage /> };
    case 'proposals':
      return { title: 'Proposals', page: <ProposalsPage /> };
    case 'tasks':
      return { title: 'Tasks', page: <TasksPage /> };
    case 'audits':
      return { title: 'Audits', page: <AuditsPage /> };
    case 'sweeps':
      return { title: 'Sweeps', page: <SweepsPage /> };
    case 'memory':
      return { title: 'Memory', page: <MemoryPage /> };
    case 'rules':
      return { title: 'Rules', page: <RulesPage /> };
    case 'runs':
      return { title: 'Runs', page: <RunsPage /> };
    default:
      return { title: 'Not found', page: <NotFound /> };
  }
}
