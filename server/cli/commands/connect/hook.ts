import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientId } from '../../../connect/clients.ts';
import type { Connection } from '../../../connect/connection.ts';
import { DIALECTS, type Dialect } from '../../../connect/dialects.ts';
import { readLastTurn } from '../../../connect/transcript.ts';
import { LEAVE_ALONE, MAX_MARKERS, type Step } from '../../../core/bridge/signs.ts';
import type { TurnEnd } from '../../../core/bridge/turn-end.ts';
import { Refusal } from '../../../core/refusal.ts';
import { printJson } from '../../terminal.ts';
import { agentConnection, clientFor, isUnreachable } from './agent-client.ts';

// Every client's default timeout for a hook is 30 s or more.
const WAIT_MS = 22_000;
const GIVE_UP_MS = 28_000;
/** Long enough in all for a server to restart. */
const RETRY_DELAYS_MS = [250, 500, 1000, 2000, 4000];

interface HookInput {
  readonly session_id?: string;
  readonly sessionId?: string;
  readonly conversation_id?: string;
  readonly transcript_path?: string | null;
  readonly last_assistant_message?: string | null;
  /** Cursor runs the hook for an aborted or failed turn too. */
  readonly status?: string;
}

const isStopWord = (typed: string) => /^stploop[.!]*$/i.test(typed.trim());

function describeTurn(client: ClientId, { read }: Dialect, input: HookInput): TurnEnd | undefined {
  const conversation = input.conversation_id ?? input.session_id ?? input.sessionId;
  const { transcript_path: file, status = 'completed' } = input;
  const turn = conversation && file && status === 'completed' && existsSync(file) && readLastTurn(file, read);
  if (!turn) return;
  const { heard, markers, reply } = turn;
  const common = { client, conversation, markers: markers.slice(0, MAX_MARKERS) };
  if ('typed' in heard) return { ...common, heard: isStopWord(heard.typed) ? 'stploop' : 'user', reply: '' };
  // The client's own word comes first, since its transcript may lag behind.
  return { ...common, heard: heard.delivery, reply: (input.last_assistant_message ?? reply).trim() };
}

async function askServer(connection: Connection, turn: TurnEnd): Promise<Step> {
  const startedAt = Date.now();
  const signal = AbortSignal.timeout(GIVE_UP_MS);
  for (let tries = 0; ; tries++) {
    try {
      const body = JSON.stringify({ ...turn, waitSeconds: Math.max(0, startedAt + WAIT_MS - Date.now()) / 1000 });
      return (await (await clientFor(connection).send('/api/bridge', { method: 'POST', body, signal })).json()) as Step;
    } catch (error) {
      const delay = RETRY_DELAYS_MS[tries];
      if (delay === undefined || !isUnreachable(error) || Date.now() + delay > startedAt + GIVE_UP_MS) throw error;
      await sleep(delay);
    }
  }
}

async function decide(client: ClientId, dialect: Dialect, connectionFile: string | undefined): Promise<Step> {
  const turn = describeTurn(client, dialect, JSON.parse((await text(process.stdin)).trim()));
  return turn ? askServer(agentConnection(connectionFile), turn) : LEAVE_ALONE;
}

/** Whatever goes wrong, it exits 0 and lets the agent stop: to a client, exit code 2 means "carry on". */
export async function runHook(client: ClientId, connectionFile: string | undefined): Promise<void> {
  const dialect = DIALECTS[client];
  if (!dialect) throw new Refusal('invalid_input', `${client} has no stop hook.`);
  const step = await decide(client, dialect, connectionFile).catch(
    (error: Error): Step => ({ carryOn: false, notice: `Ackloop's hook let the agent stop. ${error.message}` }),
  );
  printJson(step.carryOn ? dialect.carryOn(step.text) : step.notice ? { systemMessage: step.notice } : {});
}
