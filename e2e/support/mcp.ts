import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export const REVISIONS = ['2025-06-18', '2025-11-25', '2026-07-28'];

/** The official MCP client. With `onElicit` it can put a question to its user. */
export async function mcpClient({ url, token }, { revision = '2026-07-28', onElicit = undefined } = {}) {
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: onElicit ? { elicitation: { form: {} } } : {},
      ...(revision === '2026-07-28'
        ? { versionNegotiation: { mode: { pin: revision } } }
        : { supportedProtocolVersions: [revision] }),
    },
  );
  if (onElicit) client.setRequestHandler('elicitation/create', onElicit);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  return {
    client,
    /** The result object. A tool error is thrown, with its `code`. */
    async call(name, args = {}) {
      const { structuredContent, isError } = await client.callTool({ name, arguments: args });
      if (isError) throw Object.assign(new Error(structuredContent.error.message), structuredContent.error);
      return structuredContent;
    },
    close: () => client.close(),
  };
}
