import { router } from '../trpc.ts';

export const connectRouter = router({});
