// Starting, awaiting and stopping a peer's processes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

/** Throw this when a peer cannot run here; it becomes a "skipped" row. */
export class Skip extends Error {}

const running = new Set();

/** The real path of a program: from the environment variable if set, otherwise from PATH. */
export function findProgram(name, envVar) {
  const given = process.env[envVar];
  const candidates = given ? [given] : process.env.PATH.split(path.delimiter).map((dir) => path.join(dir, name));
  const found = candidates.find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
  if (!found)
    throw new Skip(given ? `${envVar} does not name a file` : `"${name}" is not on PATH and ${envVar} is not set`);
  return fs.realpathSync(found);
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Starts a program in `dir` with a bare environment, so no tracing or proxy setting leaks in. */
export function launch(dir, program, args, { env, stopSignal = 'SIGTERM', ipc, ...options } = {}) {
  const child = spawn(program, args, {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, NODE_ENV: 'production', DO_NOT_TRACK: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe', ...(ipc ? ['ipc'] : [])],
    ...options,
  });
  let output = '';
  const keep = (text) => (output = (output + text).slice(-2000));
  for (const stream of [child.stdout, child.stderr]) stream.on('data', keep);
  child.on('error', keep);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const failure = async () => {
    throw new Error(`${path.basename(program)} exited with ${(await closed) ?? child.signalCode}\n${output}`);
  };
  const proc = {
    pid: child.pid,
    /** Waits for a short-lived program to succeed. */
    finished: async () => (await closed) === 0 || failure(),
    /** Waits for the first message a Node child sends. */
    message: () => Promise.race([once(child, 'message').then(([value]) => value), failure()]),
    /** Retries `probe` until it stops throwing, for up to a minute. */
    async ready(probe) {
      for (const deadline = Date.now() + 60_000; running.has(proc); await sleep(20)) {
        try {
          return await probe();
        } catch (error) {
          if (Date.now() > deadline) throw error;
        }
      }
      return failure();
    },
    async stop() {
      child.kill(stopSignal);
      const timer = setTimeout(() => child.kill('SIGKILL'), 5000);
      await closed;
      clearTimeout(timer);
    },
  };
  running.add(proc);
  closed.then(() => running.delete(proc));
  return proc;
}

/** Runs the module at `url` in its own Node process. */
export const launchNode = (dir, url, args = [], env) =>
  launch(dir, process.execPath, [fileURLToPath(url), ...args], { ipc: true, env: { BENCH_SERVER: '1', ...env } });

/** Stops whatever `launch` started and is still running, newest first. */
export async function stopAll() {
  for (const proc of [...running].reverse()) await proc.stop();
}
