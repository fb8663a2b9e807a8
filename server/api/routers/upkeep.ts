import { router } from '../trpc.ts';

export const upkeepRouter = router({});
