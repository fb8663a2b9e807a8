// What the stop hook adds to a turn, from starting its process to its exit: `npx tsx bench/hook.ts`.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { homeAt } from '../e2e/support/home.ts';
import { launchServer } from '../e2e/support/server.ts';
import { createClient } from '../server/cli/client.ts';
import { TRANSCRIPT_LINES } from '../server/testing/transcripts.ts';
import { percentile } from './timing.ts';

const TURNS = 40;
const TRANSCRIPT_MB = 20;

const server = await launchServer();
const home = server.dataDir;
const line = (role, text) => `${JSON.stringify(TRANSCRIPT_LINES.claude[role](text))}\n`;

function transcript(name) {
  const file = join(home, name);
  writeFileSync(file, line('tool', 'x'.repeat(4000)).repeat(TRANSCRIPT_MB * 250) + line('user', 'Tidy up.'));
  return file;
}

function run(command, input = {}) {
  const start = performance.now();
  const { stdout } = spawnSync(command, { shell: true, input: JSON.stringify(input), encoding: 'utf8' });
  return { ms: performance.now() - start, stdout };
}

async function report(name, turn) {
  const times = [];
  for (let number = 1; number <= TURNS; number++) times.push(await turn(number));
  const at = (share) => percentile(times, share).toFixed(0);
  console.log(`${name}: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms`);
}

try {
  const { stdout } = await server.cli(['connect', 'claude', '--write', '--hook', '--json'], { env: homeAt(home) });
  const [{ command }] = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8')).hooks.Stop[0].hooks;
  const agent = createClient(JSON.parse(stdout));
  const looping = transcript('looping.jsonl');
  const other = transcript('other.jsonl');

  await report('a bare Node process', () => run(`"${process.execPath}" -e 0`).ms);
  await report(
    `a conversation of ${TRANSCRIPT_MB} MB with no loop`,
    () => run(command, { session_id: 'other', transcript_path: other }).ms,
  );

  // A real turn outlasts the loop's pace of 3 s. Rather than sleep through it, each turn here has a loop of its own.
  const turns = [];
  for (let number = 0; number < TURNS; number++) {
    const { marker } = await agent.call('activate_infinite_loop', { message: 'actloop tidy up' });
    appendFileSync(looping, line('tool', marker));
    const input = { session_id: `looping-${number}`, transcript_path: looping };
    turns.push({ input, prompt: JSON.parse(run(command, input).stdout).reason });
  }
  await new Promise((resolve) => setTimeout(resolve, 3000));
  await report(`an ack and the next prompt, in a conversation of ${TRANSCRIPT_MB} MB`, (number) => {
    const { input, prompt } = turns[number - 1];
    const reply = 'Swept. '.repeat(150);
    appendFileSync(looping, line('hook', prompt) + line('tool', 'x'.repeat(4000)).repeat(20) + line('agent', reply));
    const { ms, stdout } = run(command, { ...input, last_assistant_message: reply });
    if (!stdout.includes('# Iteration 2')) throw new Error(`The hook gave no next prompt: ${stdout}`);
    return ms;
  });
} finally {
  await server.dispose();
}
