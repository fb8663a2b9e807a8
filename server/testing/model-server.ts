import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const completion = (content, cost?) => ({
  body: { choices: [{ finish_reason: 'stop', message: { role: 'assistant', content } }], usage: { cost } },
});

/** What OpenRouter can do in place of answering. Each error repeats the key, as some servers do. */
export const MODEL_FAULTS = {
  '401': (key) => ({ status: 401, body: { error: { code: 401, message: `Bad key ${key}` } } }),
  '402': (key) => ({ status: 402, body: { error: { code: 402, message: `No credit on ${key}` } } }),
  '429': (key) => ({
    status: 429,
    headers: { 'retry-after': '3600' },
    body: { error: { code: 429, message: `Slow down, ${key}` } },
  }),
  'an error inside a 200': (key) => ({ body: { error: { code: 502, message: `Provider down for ${key}` } } }),
  empty: () => completion(' '),
};

/** An OpenAI-compatible server on loopback. An answer with no body sends its headers and then hangs. */
export async function startModelServer(answer) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const call = {
      key: request.headers.authorization?.replace('Bearer ', ''),
      at: Date.now(),
      ...(await json(request)),
    };
    calls.push(call);
    const { status = 200, headers, body } = await answer(call, calls.length);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    if (body === undefined) response.write(' ');
    else response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, calls };
}
