import type { Usage } from './model.ts';

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: null, unpricedTokens: 0 };

/** A cost of null leaves the tokens unpriced. */
export const usageOf = (inputTokens: number, outputTokens: number, costUsd: number | null): Usage => ({
  inputTokens,
  outputTokens,
  costUsd,
  unpricedTokens: costUsd === null ? inputTokens + outputTokens : 0,
});

export const addUsage = (a: Usage, b: Usage): Usage => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  costUsd: a.costUsd === null && b.costUsd === null ? null : (a.costUsd ?? 0) + (b.costUsd ?? 0),
  unpricedTokens: a.unpricedTokens + b.unpricedTokens,
});

/** What an attempt cost, with its unpriced tokens taken at the loop's mean price. Null when there is none to go by. */
export function estimateCost(attempt: Usage, wholeLoop: Usage): number | null {
  if (attempt.unpricedTokens === 0) return attempt.costUsd;
  const pricedTokens = wholeLoop.inputTokens + wholeLoop.outputTokens - wholeLoop.unpricedTokens;
  if (wholeLoop.costUsd === null || pricedTokens === 0) return null;
  return (attempt.costUsd ?? 0) + (attempt.unpricedTokens * wholeLoop.costUsd) / pricedTokens;
}
