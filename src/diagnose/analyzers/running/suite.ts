import type { Suite } from '../../fault.ts';
import { fromArchive } from './archived.ts';
import { failingWork } from './failing-work.ts';

export const running: Suite = { workloads: [failingWork], refiners: [fromArchive] };
