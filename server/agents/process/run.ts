import type { Readable } from 'node:stream';
import { setImmediate as nextPass } from 'node:timers/promises';
import { execa } from 'execa';
import { type Ledger, openEntry } from './ledger.ts';
import { processTable } from './table.ts';
import { endTree } from './tree.ts';

/** How long output may stay open once every process that can be found has ended. */
const DRAIN_MS = 1000;
/** Process ids cannot come full circle within this time. */
const RECENT_MS = 1000;

/** Where, and under whose control, a loop's processes run. */
export interface Surroundings {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly ledger: Ledger;
  readonly signal: AbortSignal;
}

export interface Launch extends Surroundings {
  /** An argument list, or a line for the shell. */
  readonly command: readonly string[] | string;
  readonly input?: string;
  readonly timeout: number;
  onOutput(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
}

export type Exit =
  | { readonly ending: 'exited'; readonly code: number }
  | { readonly ending: 'killed'; readonly signal: string }
  | { readonly ending: 'timed_out' | 'aborted' }
  | { readonly ending: 'unstartable'; readonly cause: string };

/** Some of the tree could not be ended, so its directory is not safe for another attempt. */
export class SurvivorError extends Error {}

async function pump(stream: Readable, onChunk: (chunk: Buffer) => void) {
  try {
    for await (const chunk of stream) {
      onChunk(chunk);
      // A process that prints flat out waits its turn behind the server's other work.
      await nextPass();
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
}

/** Runs a process to its end, and returns once everything that it started has ended too. */
export async function runProcess(launch: Launch): Promise<Exit> {
  const { command, signal } = launch;
  const entry = await openEntry(launch.ledger);
  if (signal.aborted) {
    entry.close();
    return { ending: 'aborted' };
  }
  const began = performance.now();
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  const child = execa(program, args, {
    cwd: launch.cwd,
    // OpenCode trusts PWD over its real directory.
    env: { ...launch.env, PWD: launch.cwd, [entry.mark]: '1' },
    extendEnv: false,
    shell: typeof command === 'string',
    // On Windows this would open a console, and not make a group.
    detached: processTable !== null,
    stdin: launch.input === undefined ? 'ignore' : 'pipe',
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) {
    entry.close();
    const { originalMessage, shortMessage } = await child;
    return { ending: 'unstartable', cause: originalMessage || shortMessage || 'unknown cause' };
  }
  child.stdin?.end(launch.input);
  const output = Promise.all([
    pump(child.stdout, (chunk) => launch.onOutput(chunk, 'stdout')),
    pump(child.stderr, (chunk) => launch.onOutput(chunk, 'stderr')),
  ]);

  let timer: NodeJS.Timeout | undefined;
  let onAbort = () => {};
  const ended = new Promise<Exit>((resolve) => {
    child.once('exit', (code, killer) =>
      resolve(code === null ? { ending: 'killed', signal: String(killer) } : { ending: 'exited', code }),
    );
    timer = setTimeout(resolve, launch.timeout, { ending: 'timed_out' });
    onAbort = () => resolve({ ending: 'aborted' });
    signal.addEventListener('abort', onAbort);
    // Output that cannot be taken ends the run; the error is thrown below.
    output.catch(onAbort);
  });

  let startedAt = 0;
  let survivors: number[] = [];
  try {
    ({ startedAt } = await entry.addLeader(pid));
    await ended;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
    if (processTable) {
      const since = performance.now() - began < RECENT_MS ? pid : undefined;
      survivors = await endTree(processTable, { mark: entry.mark, group: pid, startedAt }, since);
    } else if (child.exitCode === null) {
      await execa('taskkill', ['/pid', String(pid), '/t', '/f'], { reject: false });
    }
  }
  const drain = setTimeout(() => {
    for (const stream of child.stdio) stream?.destroy();
  }, DRAIN_MS);
  await output.finally(() => clearTimeout(drain));
  if (survivors.length > 0) throw new SurvivorError(`Process ${survivors.join(', ')} could not be ended`);
  entry.close();
  return ended;
}
