import { type Route, sendJson } from '../http.ts';
import type { Services } from '../services.ts';

const OVERDUE_MS = 10_000;

/** Open to all, so it names the part that fails but not why. */
export const healthRoute =
  ({ engine }: Services): Route =>
  (_request, response) => {
    const store = engine.fault === null ? 'ok' : 'failing';
    const runner = engine.now() - engine.world.soonest < OVERDUE_MS ? 'ok' : 'failing';
    const isHealthy = store === 'ok' && runner === 'ok';
    sendJson(response, isHealthy ? 200 : 503, { status: isHealthy ? 'ok' : 'failing', store, runner });
  };
