import type { Suite } from '../fault.ts';
import { calls } from './calls/suite.ts';
import { config } from './config/suite.ts';
import { containers } from './containers/suite.ts';
import { custom } from './custom/suite.ts';
import { errors } from './errors/suite.ts';
import { metrics } from './metrics/suite.ts';
import { network } from './network/suite.ts';
import { nodes } from './nodes/suite.ts';
import { pods } from './pods/suite.ts';
import { routes } from './routes/suite.ts';
import { rules } from './rules/suite.ts';
import { running } from './running/suite.ts';
import { storage } from './storage/suite.ts';
import { longOver } from './workloads/long-over.ts';
import { workloads } from './workloads/suite.ts';
import { unavailable } from './workloads/unavailable.ts';

/** In order: an analyzer or refiner sees the work of those before it. */
const suites: Suite[] = [
  nodes,
  storage,
  pods,
  containers,
  workloads,
  running,
  errors,
  network,
  routes,
  custom,
  calls,
  metrics,
  rules,
  config,
  { workloads: [unavailable], refiners: [longOver] },
];

export const podAnalyzers = suites.flatMap((suite) => suite.pods ?? []);
export const workloadAnalyzers = suites.flatMap((suite) => suite.workloads ?? []);
export const objectAnalyzers = suites.flatMap((suite) => suite.objects ?? []);
export const customAnalyzers = suites.flatMap((suite) => suite.custom ?? []);
export const alertAnalyzers = suites.flatMap((suite) => suite.alerts ?? []);
export const refiners = suites.flatMap((suite) => suite.refiners ?? []);
