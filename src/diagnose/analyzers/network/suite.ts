import type { Suite } from '../../fault.ts';
import { serviceEndpoints } from './service-endpoints.ts';

export const network: Suite = { objects: [serviceEndpoints] };
