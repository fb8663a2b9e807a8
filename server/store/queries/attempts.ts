import type { Attempt, Diff, Output } from '../../core/respawn/model.ts';
import { asModel, type Source } from './source.ts';

const ATTEMPTS_A_PAGE = 200;
const OUTPUTS_A_PAGE = 20;

export interface AttemptRange {
  readonly loopId: string;
  /** Iterations, both included. */
  readonly from?: number;
  readonly to?: number;
  /** The number of an attempt. */
  readonly after?: number;
}

export const attemptQueries = ({ db }: Source) => ({
  /** Oldest first. */
  async attempts({ loopId, from, to, after }: AttemptRange) {
    const where = { loopId, iteration: { gte: from, lte: to }, number: { gt: after } };
    const orderBy = [{ iteration: 'asc' as const }, { number: 'asc' as const }];
    return asModel<Attempt>(await db.attempt.findMany({ where, orderBy, take: ATTEMPTS_A_PAGE }));
  },

  /** The attempt is read first, so that one which has ended is never given with less than all of its output. */
  async attemptOutput(attemptId: string, after: number) {
    const [attempt] = asModel<Attempt>(await db.attempt.findMany({ where: { id: attemptId } }));
    if (!attempt) return;
    const where = { loopId: attempt.loopId, attemptId, number: { gt: after } };
    const outputs = asModel<Output>(
      await db.output.findMany({ where, orderBy: { number: 'asc' }, take: OUTPUTS_A_PAGE }),
    );
    return { attempt, outputs };
  },

  async attemptDiff(attemptId: string) {
    return asModel<Diff>(await db.diff.findMany({ where: { id: attemptId } }))[0];
  },
});
