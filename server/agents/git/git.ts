import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { Refusal } from '../../core/refusal.ts';

/** A directory in a work tree, and the environment for git there. */
export interface Repository {
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;
}

export class GitError extends Refusal {
  constructor(message: string) {
    super('conflict', message);
  }
}

// Ackloop's own bookkeeping runs none of the repository's hooks or monitors, and leaves no files beside its index.
const CONFIG = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.quotePath=false',
].flatMap((setting) => ['-c', setting]);

const ENV = {
  LC_ALL: 'C',
  GIT_AUTHOR_NAME: 'Ackloop',
  GIT_AUTHOR_EMAIL: 'ackloop@localhost',
  GIT_COMMITTER_NAME: 'Ackloop',
  GIT_COMMITTER_EMAIL: 'ackloop@localhost',
};

const TIMEOUT_MS = 10 * 60_000;

interface Options {
  readonly input?: string;
  /** An index file to use in place of the user's. */
  readonly index?: string;
  readonly maxBuffer?: number;
}

export function tryGit({ root, env }: Repository, args: readonly string[], { index, ...options }: Options = {}) {
  return execa('git', [...CONFIG, ...args], {
    ...options,
    cwd: root,
    env: { ...env, ...ENV, GIT_INDEX_FILE: index },
    extendEnv: false,
    stdin: options.input === undefined ? 'ignore' : 'pipe',
    timeout: TIMEOUT_MS,
    reject: false,
  });
}

export function gitError(command: string | undefined, result: { stderr?: string; shortMessage?: string }): GitError {
  return new GitError(`git ${command} failed: ${result.stderr?.trim() || result.shortMessage}`);
}

export async function git(repository: Repository, args: readonly string[], options?: Options): Promise<string> {
  const result = await tryGit(repository, args, options);
  if (result.failed) throw gitError(args[0], result);
  return result.stdout;
}

/** Git's `-z` lists, in which any file name is safe. */
export const splitList = (list: string): string[] => list.split('\0').filter(Boolean);
export const joinList = (paths: readonly string[]): string => paths.map((path) => `${path}\0`).join('');

const looksTracked = (folder: string): boolean =>
  existsSync(join(folder, '.git')) || (dirname(folder) !== folder && looksTracked(dirname(folder)));

/** The top of the work tree that holds `cwd`. Null outside git, and in a directory that git ignores. */
export async function findRoot(cwd: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  const here = { root: cwd, env };
  const top = await tryGit(here, ['rev-parse', '--show-toplevel']);
  if (top.code === 'ENOENT' && looksTracked(cwd)) throw new GitError('git is not on the PATH, and checkpoints need it');
  if (top.code === 'ENOENT' || top.stderr?.includes('not a git repository')) return null;
  if (top.failed) throw gitError('rev-parse', top);
  const isIgnored = top.stdout !== cwd && (await tryGit(here, ['check-ignore', '-q', '.'])).exitCode === 0;
  return isIgnored ? null : top.stdout;
}
