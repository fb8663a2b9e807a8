import type { IncomingMessage } from 'node:http';
import {
  classifyInboundRequest,
  isJsonContentType,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { toolNameOf } from '../tools/index.ts';
import { stopTools } from '../tools/stops.ts';
import type { Call } from '../tools/tool.ts';
import { createMcpServer } from './server.ts';

const ERAS: Readonly<Record<string, 'legacy' | 'modern'>> = {
  '2025-06-18': 'legacy',
  '2025-11-25': 'legacy',
  '2026-07-28': 'modern',
};

type Exchange = (request: JSONRPCRequest, call: Call) => Promise<JSONRPCMessage>;

/** One lasting SDK server, to which the calls of every client go as if over one connection. */
function sharedServer(): Exchange {
  const open = new Map<unknown, { call: Call; resolve(answer: JSONRPCMessage): void }>();
  const transport: Transport = {
    async start() {},
    async close() {},
    async send(answer) {
      if ('id' in answer) open.get(answer.id)?.resolve(answer);
    },
  };
  serveStdio(() => createMcpServer(({ mcpReq }) => open.get(mcpReq.id)?.call as Call), { transport });

  let lastId = 0;
  return async (request, call) => {
    const id = ++lastId;
    const answer = await new Promise<JSONRPCMessage>((resolve) => {
      open.set(id, { call, resolve });
      transport.onmessage?.({ ...request, id });
    });
    open.delete(id);
    return { ...answer, id: request.id };
  };
}

/**
 * The SDK's HTTP handler builds a server and a web Request and Response for each call, which costs several turns' time.
 * This picks out the well-formed tool calls that need one answer and no question, and leaves all else to that handler.
 */
export function sharedServers(): (
  request: IncomingMessage,
  body: unknown,
) => ((call: Call) => Promise<JSONRPCMessage>) | undefined {
  const servers = { legacy: sharedServer(), modern: sharedServer() };
  return ({ headers }, body) => {
    const protocolVersionHeader = String(headers['mcp-protocol-version']);
    const era = ERAS[protocolVersionHeader];
    const request = body as JSONRPCRequest | undefined;
    const name = request?.params?.name;
    if (!era || request?.method !== 'tools/call' || request.id === undefined || typeof name !== 'string') return;
    if (toolNameOf(name) in stopTools || !isJsonContentType(headers['content-type'])) return;
    if (era === 'modern' && (headers['mcp-method'] !== request.method || headers['mcp-name'] !== name)) return;
    if (classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader, body }).kind !== era) return;
    return (call) => servers[era](request, call);
  };
}
