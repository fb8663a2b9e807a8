import { agentsRouter } from './routers/agents.ts';
import { connectRouter } from './routers/connect.ts';
import { loopsRouter } from './routers/loops.ts';
import { readsRouter } from './routers/reads/index.ts';
import { requestsRouter } from './routers/requests.ts';
import { runsRouter } from './routers/runs.ts';
import { sessionRouter } from './routers/session.ts';
import { upkeepRouter } from './routers/upkeep.ts';
import { workersRouter } from './routers/workers.ts';
import { mergeRouters, router } from './trpc.ts';

export const appRouter = mergeRouters(
  readsRouter,
  router({
    session: sessionRouter,
    loops: loopsRouter,
    requests: requestsRouter,
    agents: agentsRouter,
    runs: runsRouter,
    workers: workersRouter,
    connect: connectRouter,
    upkeep: upkeepRouter,
  }),
);

export type AppRouter = typeof appRouter;
