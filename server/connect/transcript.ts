// The hook reads a transcript on every turn of every conversation, so this loads no library and reads from the end.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { type Delivery, findDelivery, findMarkers, SIGN } from '../core/bridge/signs.ts';

export interface Message {
  /** `client` is what the program itself, or a hook, put in the user's place. */
  readonly from: 'user' | 'client' | 'agent';
  readonly text: string;
}

/** Turns one JSON line into a message. Tool calls, their results and bookkeeping give none. */
export type MessageReader = (entry: unknown) => Message | undefined;

/** How a conversation stands as its agent ends a turn. */
export interface LastTurn {
  /** Newest first. */
  readonly markers: string[];
  /** What the agent was last told: by the user, or by the hook. */
  readonly heard: { readonly typed: string } | { readonly delivery: Delivery };
  /** The agent's last words since then. */
  readonly reply: string;
}

const CHUNK_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

function* linesFromEnd(file: string): Generator<Buffer> {
  const descriptor = openSync(file, 'r');
  try {
    let later: Buffer[] = [];
    for (let end = fstatSync(descriptor).size; end > 0; end -= CHUNK_BYTES) {
      let chunk = Buffer.allocUnsafe(Math.min(end, CHUNK_BYTES));
      readSync(descriptor, chunk, 0, chunk.length, end - chunk.length);
      for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.lastIndexOf(NEWLINE)) {
        yield later.length > 0 ? Buffer.concat([chunk.subarray(at + 1), ...later]) : chunk.subarray(at + 1);
        later = [];
        chunk = chunk.subarray(0, at);
      }
      later.unshift(chunk);
    }
    yield Buffer.concat(later);
  } finally {
    closeSync(descriptor);
  }
}

function messageIn(line: Buffer, read: MessageReader): Message | undefined {
  try {
    return read(JSON.parse(line.toString()));
  } catch {
    // The client may be halfway through writing its last line.
    return undefined;
  }
}

/** Nothing, for a conversation that has never been in a loop. */
export function readLastTurn(file: string, read: MessageReader): LastTurn | undefined {
  const sign = Buffer.from(SIGN);
  const markers = new Set<string>();
  let heard: LastTurn['heard'] | undefined;
  let hasLooped = false;
  let reply = '';

  for (const line of linesFromEnd(file)) {
    if (line.includes(sign)) {
      const text = line.toString();
      for (const marker of findMarkers(text).reverse()) markers.add(marker);
      hasLooped ||= markers.size > 0 || findDelivery(text) !== undefined;
    }
    const message = heard ? undefined : messageIn(line, read);
    if (message?.from === 'agent') {
      reply ||= message.text.trim();
    } else if (message) {
      const delivery = findDelivery(message.text);
      if (delivery) heard = { delivery };
      else if (message.from === 'user') heard = { typed: message.text };
    }
    if (heard && hasLooped) return { markers: [...markers], heard, reply };
  }
}
