import { router } from '../trpc.ts';

export const workersRouter = router({});
