import { Refusal } from '../../core/refusal.ts';
import type { Route } from '../http.ts';
import type { Services } from '../services.ts';

export const bridgeRoute =
  (_services: Services): Route =>
  () => {
    throw new Refusal('not_found', 'Not built yet.');
  };
