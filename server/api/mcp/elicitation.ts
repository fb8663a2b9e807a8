// An agent's stop, put to the user in their own client.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { settleStopByUser } from '../../core/requests/answer.ts';
import { type StopResult, stopResultOf } from '../tools/stops.ts';
import type { Call } from '../tools/tool.ts';

const KEY = 'confirm_stop';

export const hasForms = ({ elicitation }: ClientCapabilities = {}): boolean =>
  elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);

/** Turns a result that holds a fresh stop request into a question, if the client can ask one. */
export function confirmStopWithUser(
  server: Server,
  context: ServerContext,
  result: object,
): InputRequiredResult | undefined {
  const { stopped, request } = result as Partial<StopResult>;
  if (stopped !== false || request?.decision !== 'pending' || context.mcpReq.inputResponses) return;
  const envelope = context.mcpReq.envelope as { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities } | undefined;
  if (!hasForms(envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities())) return;
  const question = inputRequired.elicit({
    message: `${request.message} A stopped loop cannot be resumed.`,
    requestedSchema: {
      type: 'object',
      properties: { confirm: { type: 'boolean', title: 'Stop for good' } },
      required: ['confirm'],
    },
  });
  return inputRequired({ inputRequests: { [KEY]: question }, requestState: request.requestId });
}

/** Applies the user's answer, if this call carries one. A dismissed question leaves the request to the operators. */
export async function settleConfirmedStop(call: Call, { mcpReq }: ServerContext): Promise<StopResult | undefined> {
  if (!mcpReq.inputResponses) return;
  const response = inputResponse(mcpReq.inputResponses, KEY);
  const requestId = mcpReq.requestState<string>();
  if (response.kind !== 'elicit' || typeof requestId !== 'string') return;
  const verdict =
    response.action === 'cancel' ? undefined : response.action === 'accept' && response.content?.confirm === true;
  return call.dispatch((tx) => stopResultOf(tx, settleStopByUser(tx, requestId, verdict)));
}
