// Relays MCP messages as they are, so that every revision and feature of the server works over stdio too.
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import pRetry from 'p-retry';
import { agentConnection, type Connection, urlOf } from '../../../connect/connection.ts';
import { Refusal } from '../../../core/refusal.ts';
import { createClient } from '../../client.ts';
import { agentName } from './agent-name.ts';

// Some clients give a call only 60 s.
const PATIENCE = {
  maxRetryTime: 45_000,
  retries: Number.POSITIVE_INFINITY,
  minTimeout: 100,
  maxTimeout: 1000,
  shouldRetry: ({ error }: { error: Error }) => error instanceof Refusal && error.code === 'unavailable',
};
// Some clients do not start until every server has, and Ackloop may simply be off today.
const START_PATIENCE_MS = 5000;
const LINGER_MS = 5000;
const INTERNAL_ERROR = -32603;
const CUT_OFF =
  'The server went away during this call, which may or may not have been carried out. Check before you repeat it.';

function isSafeToRepeat({ method, params }: JSONRPCRequest): boolean {
  if (method !== 'tools/call') return true;
  const { name = '', arguments: input } = (params ?? {}) as { name?: string; arguments?: { iteration?: number } };
  if (name.startsWith('acknowledge_agent_response')) return input?.iteration !== undefined;
  return /^(get|list|check|report|save|update)_/.test(name);
}

/** Looks the server up each time, since it may come back on a new port. What it never received is `unavailable`. */
async function fetchFromServer(connection: Connection, init: RequestInit | undefined): Promise<Response> {
  const url = urlOf(connection);
  const response = await fetch(`${url}/mcp`, init).catch((error: Error) => {
    const isRefused = (error.cause as NodeJS.ErrnoException | undefined)?.code === 'ECONNREFUSED';
    throw isRefused ? new Refusal('unavailable', `Cannot reach the server at ${url}. Is it running?`) : error;
  });
  if (response.status === 503) throw new Refusal('unavailable', `The server at ${url} is unavailable.`);
  // A reverse proxy's word for a server that is gone.
  if (response.status === 502 || response.status === 504) throw new TypeError(response.statusText);
  return response;
}

export async function runProxy(connectionFile: string | undefined): Promise<void> {
  const connection = agentConnection(connectionFile);
  await pRetry(() => agentName(createClient({ url: urlOf(connection), token: connection.token })), {
    ...PATIENCE,
    maxRetryTime: START_PATIENCE_MS,
  });

  // The transport would close as soon as its input ends, with answers still owed.
  const stdio = new StdioServerTransport(process.stdin.pipe(new PassThrough(), { end: false }));
  const http = new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), {
    fetch: (_, init) => fetchFromServer(connection, init),
    requestInit: { headers: { authorization: `Bearer ${connection.token}` } },
  });
  const awaited = new Map<RequestId, (response: JSONRPCMessage) => void>();
  const cancellers = new Map<RequestId, AbortController>();

  function exchange(request: JSONRPCRequest, requestSignal: AbortSignal): Promise<JSONRPCMessage> {
    return new Promise<JSONRPCMessage>((resolve, reject) => {
      const cutOff = () => reject(new Refusal(isSafeToRepeat(request) ? 'unavailable' : 'conflict', CUT_OFF));
      awaited.set(request.id, resolve);
      requestSignal.onabort = () => reject(requestSignal.reason);
      http
        .send(request, { requestSignal, onRequestStreamEnd: cutOff })
        .catch((error) => (error instanceof TypeError ? cutOff() : reject(error)));
    });
  }

  async function relay(request: JSONRPCRequest): Promise<void> {
    const { id } = request;
    const canceller = new AbortController();
    const { signal } = canceller;
    cancellers.set(id, canceller);
    const response = await pRetry(() => exchange(request, signal), {
      ...PATIENCE,
      signal,
    }).catch(
      ({ message }: Error): JSONRPCMessage => ({ jsonrpc: '2.0', id, error: { code: INTERNAL_ERROR, message } }),
    );
    awaited.delete(id);
    if (request.method === 'initialize' && 'result' in response)
      http.setProtocolVersion(String(response.result.protocolVersion));
    if (!signal.aborted) await stdio.send(response);
    cancellers.delete(id);
  }

  http.onmessage = (message) => {
    if ('method' in message) void stdio.send(message);
    else if (message.id !== undefined) awaited.get(message.id)?.(message);
  };
  stdio.onmessage = (message) => {
    if (isJSONRPCRequest(message)) return void relay(message);
    // A call that its client gave up on must not go on to pick up a prompt.
    if (isJSONRPCNotification(message) && message.method === 'notifications/cancelled') {
      cancellers.get(message.params?.requestId as RequestId)?.abort();
    }
    // Notifications and answers belong to the server that was there, so a lost one needs no retry.
    http.send(message).catch(() => {});
  };

  await Promise.all([once(process.stdin, 'end'), http.start(), stdio.start()]);
  // A script that pipes in its calls still wants their answers.
  for (let waited = 0; cancellers.size > 0 && waited < LINGER_MS; waited += 10) await sleep(10);
  process.exit();
}
