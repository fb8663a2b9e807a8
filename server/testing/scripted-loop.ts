/** Starts a plain loop for this client and acknowledges one iteration with each reply. Returns the loop's id. */
export async function loopWith(client, topic: string, ...replies: string[]): Promise<string> {
  const { loop } = await client.call('activate_infinite_loop', { message: `Activate Loop Command like ${topic}` });
  for (const [index, agentResponse] of replies.entries()) {
    await client.call('acknowledge_agent_response', { loopId: loop.loopId, iteration: index + 1, agentResponse });
  }
  return loop.loopId;
}

/** Commits this many events at once, more quickly than calls could. */
export function addEvents(t, count: number, factsOf = (_index: number): object => ({})) {
  return t.server.engine.dispatch({ role: 'operator', name: 'operator', via: 'cli' }, (tx) => {
    for (let index = 0; index < count; index++) tx.record('loop.noted', factsOf(index));
  });
}
