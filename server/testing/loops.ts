// Short ways to say the commonest calls.

export const PLAIN = 'Activate Loop Command like tidy up';
export const AI2AI = 'actloop tidy up';

/** A loop as one client sees it. */
export function loopOf(client, loopId: string) {
  return {
    loopId,
    ack: (input = {}) => client.call('acknowledge_agent_response', { loopId, ...input }),
    poll: (input = {}) => client.call('get_ai_prompts', { loopId, ...input }),
    status: async () => (await client.call('get_loop_status', { loopId })).loop,
    history: async () => (await client.call('get_loop_history', { loopId, limit: 200 })).iterations,
  };
}

export async function activate(client, message = PLAIN, options = {}) {
  const started = await client.call('activate_infinite_loop', { message, ...options });
  return { ...loopOf(client, started.loop.loopId), started };
}

/** A loop that an operator made and assigned to `a`, as `a` sees it. */
export async function assigned(t, settings = {}, kind = 'plain') {
  const agent = await t.agent('a');
  const { loop } = await t.operator.trpc.loops.start.mutate({
    kind,
    topic: 'tidy up',
    settings: { agent: 'a', ...settings },
  });
  return { ...loopOf(agent, loop.loopId), agent };
}
