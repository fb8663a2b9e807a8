import { router } from '../../trpc.ts';

export const readsRouter = router({});
