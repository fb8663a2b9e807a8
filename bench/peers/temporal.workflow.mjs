// The workflow for temporal.mjs; Temporal bundles workflow code from a file of its own.
import {
  allHandlersFinished,
  condition,
  continueAsNew,
  defineUpdate,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { promptFor, TIMEOUT_MS } from '../lib/workload.mjs';

export async function loop(iteration, lastReply) {
  function advance(reply) {
    lastReply = reply;
    return promptFor(++iteration, reply);
  }
  setHandler(defineUpdate('prompt'), () => promptFor(iteration, lastReply));
  setHandler(defineUpdate('ack'), (acked, reply) => (acked === iteration ? advance(reply) : { stale: true }));

  // The update's result and the next timer are committed by the same workflow task.
  while (!workflowInfo().continueAsNewSuggested) {
    const awaited = iteration;
    if (!(await condition(() => iteration !== awaited, TIMEOUT_MS))) advance(null);
  }
  await condition(allHandlersFinished);
  await continueAsNew(iteration, lastReply);
}
