// No engine: node:http and better-sqlite3 (WAL, synchronous=FULL), with group commit.
// A turn is one conditional update, which also moves the deadline, and three inserts.
import { startJsonPeer } from '../driver.mjs';
import { isMain, serveJson } from '../lib/serve.mjs';
import { promptFor, TIMEOUT_MS } from '../lib/workload.mjs';

export const packages = ['better-sqlite3'];
export const start = (dataDir) => startJsonPeer(dataDir, import.meta.url);

if (isMain(import.meta.url)) {
  const { default: Database } = await import('better-sqlite3');
  const db = new Database('floor.db');
  db.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS loops (id TEXT PRIMARY KEY, iteration INTEGER, deadline INTEGER) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS replies (loop TEXT, iteration INTEGER, body TEXT);
    CREATE TABLE IF NOT EXISTS prompts (loop TEXT, iteration INTEGER, body TEXT);
    CREATE TABLE IF NOT EXISTS events (loop TEXT, iteration INTEGER, kind TEXT, at INTEGER);
  `);
  const insertLoop = db.prepare('INSERT INTO loops VALUES (?, 1, ?)');
  const advanceLoop = db.prepare(
    'UPDATE loops SET iteration = iteration + 1, deadline = ? WHERE id = ? AND iteration = ?',
  );
  const insertReply = db.prepare('INSERT INTO replies VALUES (?, ?, ?)');
  const insertPrompt = db.prepare('INSERT INTO prompts VALUES (?, ?, ?)');
  const insertEvent = db.prepare('INSERT INTO events VALUES (?, ?, ?, ?)');
  const overdue = db.prepare('SELECT id AS loopId, iteration, NULL AS reply FROM loops WHERE deadline <= ?');

  function create({ loopId }) {
    const prompt = promptFor(1, null);
    insertLoop.run(loopId, Date.now() + TIMEOUT_MS);
    insertPrompt.run(loopId, 1, prompt.text);
    return prompt;
  }

  function advance({ loopId, iteration, reply }) {
    const now = Date.now();
    if (advanceLoop.run(now + TIMEOUT_MS, loopId, iteration).changes === 0) return { stale: true };
    const prompt = promptFor(iteration + 1, reply);
    insertReply.run(loopId, iteration, reply);
    insertPrompt.run(loopId, prompt.iteration, prompt.text);
    insertEvent.run(loopId, iteration, reply === null ? 'timeout' : 'ack', now);
    return prompt;
  }

  // Requests read in one pass of the event loop share a transaction, and are answered after it commits.
  const queue = [];
  const commit = db.transaction((batch) => batch.map(({ write, input }) => write(input)));
  function flush() {
    const batch = queue.splice(0);
    try {
      for (const [i, result] of commit(batch).entries()) batch[i].resolve(result);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
  const grouped = (write) => (input) =>
    new Promise((resolve, reject) => {
      if (queue.push({ write, input, resolve, reject }) === 1) setImmediate(flush);
    });

  setInterval(() => overdue.all(Date.now()).forEach(grouped(advance)), 250);
  serveJson({ create: grouped(create), ack: grouped(advance) });
}
