import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { type Client, wiring } from './clients.ts';

const INSTALLED = join(import.meta.dirname, '../node_modules/.bin');

/** A fresh HOME and project for one CLI, with the whole environment that it may see. Removed after the test. */
export function createSandbox(client: Client, modelUrl: string) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), `ackloop-${client}-`)));
  const [home, cwd, bin] = ['home', 'project', 'bin'].map((name) => join(root, name));
  for (const folder of [home, cwd, bin]) mkdirSync(folder);
  // Node's own folder stays off the PATH, since it may hold the developer's signed-in CLIs.
  symlinkSync(process.execPath, join(bin, 'node'));

  const { env: clientEnv, files } = wiring[client](modelUrl);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { HOME: home, PATH: [INSTALLED, bin, '/usr/bin', '/bin'].join(delimiter), ...clientEnv };
  const program = join(INSTALLED, client);

  const ending = new AbortController();
  const runs: Promise<unknown>[] = [];
  onTestFinished(async () => {
    ending.abort();
    await Promise.all(runs);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Runs the CLI in the project with `input` on stdin. It resolves whatever the exit code. */
  function run(args: string[], input = '') {
    const child = execa(program, args, {
      cwd,
      env,
      extendEnv: false,
      input,
      reject: false,
      cancelSignal: ending.signal,
    });
    runs.push(child);
    return child;
  }
  return { home, cwd, env, program, run };
}
