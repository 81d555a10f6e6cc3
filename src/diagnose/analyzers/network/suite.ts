import type { Suite } from '../../fault.ts';
import { outsideBackends } from './outside-backends.ts';
import { serviceEndpoints } from './service-endpoints.ts';
import { targetPort } from './target-port.ts';

export const network: Suite = { objects: [serviceEndpoints, targetPort, outsideBackends] };
