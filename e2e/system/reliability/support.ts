import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { launchServer } from '../../support/server.ts';

export const databaseIn = (dataDir) => join(dataDir, 'ackloop.db');

/** The built product, ended with the test. */
export async function builtServer(options = {}) {
  const server = await launchServer(options);
  onTestFinished(server.dispose);
  return server;
}

/** Opens a database as another program would. */
export function withDatabase(file, use, options = {}) {
  const db = new Database(file, options);
  try {
    return use(db);
  } finally {
    db.close();
  }
}

export const healthOf = async ({ url }) => (await fetch(`${url}/health`)).json();

/** The names of the files in a folder, at any depth, that hold the text. */
export const filesHolding = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);
