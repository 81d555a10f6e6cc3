import type { Suite } from '../../fault.ts';
import { application } from './argocd.ts';
import { customResource } from './custom-resource.ts';

export const custom: Suite = { objects: [application], custom: [customResource] };
