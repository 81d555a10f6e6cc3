import type { Suite } from '../../fault.ts';
import { gateway } from './gateway.ts';
import { gatewayRoutes } from './gateway-routes.ts';
import { ingress } from './ingress.ts';

export const routes: Suite = { objects: [ingress, gateway, ...gatewayRoutes] };
