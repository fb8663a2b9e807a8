import { UNFINISHED } from '../../core/model.ts';
import type { Source } from './source.ts';

export const agentQueries = ({ db }: Source) => ({
  async agentList() {
    const agents = await db.agent.findMany({ orderBy: { id: 'asc' } });
    const loops = await db.loop.groupBy({
      by: ['agent'],
      where: { status: { in: [...UNFINISHED] } },
      _count: { _all: true, pendingId: true },
    });
    // A token for one loop belongs to an attempt, and ends with it.
    const tokens = await db.token.groupBy({
      by: ['name'],
      where: { live: true, kind: 'agent', loopId: null },
      _count: true,
    });
    const loopsOf = new Map(loops.map((row) => [row.agent, row._count]));
    const tokensOf = new Map(tokens.map((row) => [row.name, row._count]));
    return agents.map((agent) => ({
      agent,
      unfinishedLoops: loopsOf.get(agent.id)?._all ?? 0,
      pendingIterations: loopsOf.get(agent.id)?.pendingId ?? 0,
      tokens: tokensOf.get(agent.id) ?? 0,
    }));
  },
});
