// Clients that keep loops turning and retry what fails, and a record of what they were told, to hold the store against.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { activate, PLAIN } from '../../../server/testing/loops.ts';
import { withDatabase } from './support.ts';

const RETRY_MS = 20;
const nameOf = (text) => text.split(';', 1)[0];

export class Load {
  /** By the name that starts each reply: where it was sent, and the `outcome` if its sender got an answer. */
  replies = new Map();
  /** The messages of the calls that failed. */
  failures = [];
  answered = 0;
  #drivers;
  #running = [];
  #isStopping = false;

  /** The first loop has two clients that race for it, and the second times out again and again. */
  static async on(client, loopCount = 8) {
    const settings = Array.from({ length: loopCount }, (_, index) => (index === 1 ? { ackTimeout: 5 } : {}));
    const loops = await Promise.all(settings.map((each) => activate(client, PLAIN, each)));
    const load = new Load();
    load.#drivers = [loops[0], ...loops].map((loop) => ({ loop, iteration: 1, unanswered: undefined }));
    return load;
  }

  start() {
    this.#isStopping = false;
    this.#running = this.#drivers.map(async (driver) => {
      while (!this.#isStopping) await this.#takeTurn(driver);
    });
    // Whoever awaits `stop` gets the error.
    Promise.all(this.#running).catch(() => {});
    return this;
  }

  async stop() {
    this.#isStopping = true;
    await Promise.all(this.#running);
  }

  /** Resolves once every client has had that many more answers. */
  async turns(count) {
    const goals = this.#drivers.map((driver) => ({ driver, goal: driver.iteration + count }));
    await expect.poll(() => goals.every(({ driver, goal }) => driver.iteration >= goal)).toBe(true);
  }

  /** What has been answered so far. */
  get told() {
    return [...this.replies.values()].filter(({ outcome }) => outcome);
  }

  /** Checks that the database holds each reply in `told` once and whole, and that no iteration advanced twice. */
  checkStore(file, told = this.told) {
    const [replies, iterations, events] = withDatabase(file, readStore, { readonly: true });
    const stored = new Map(replies.map((reply) => [nameOf(reply.text), reply]));
    expect(stored.size, 'a reply is stored twice').toBe(replies.length);
    const isAsSent = ({ text, loopId, iteration, late }) => {
      const sent = this.replies.get(nameOf(text));
      const isRightOutcome = sent?.outcome !== (late ? 'accepted' : 'late');
      return sent?.text === text && sent.loopId === loopId && sent.iteration === iteration && isRightOutcome;
    };
    const names = (list) => list.map(({ text }) => nameOf(text));
    expect(names(told.filter(({ text }) => !stored.has(nameOf(text)))), 'answered, but lost').toEqual([]);
    expect(names(replies.filter((reply) => !isAsSent(reply))), 'stored, but not as sent').toEqual([]);

    const isSound = ({ loopId, number, outcome, accepted }, index) => {
      const previous = iterations[index - 1];
      const follows = previous?.loopId === loopId ? previous.outcome !== 'pending' && previous.number : 0;
      const logged = outcome === 'pending' ? 'iteration.issued' : `iteration.issued iteration.${outcome}`;
      const hasItsEvents = events.get(`${loopId} ${number}`) === logged;
      return follows === number - 1 && accepted === +(outcome === 'acknowledged') && hasItsEvents;
    };
    expect(iterations.filter((iteration, index) => !isSound(iteration, index))).toEqual([]);
    expect(events.size, 'an event has no iteration').toBe(iterations.length);
    return { storedUnanswered: [...stored.keys()].filter((name) => !this.replies.get(name).outcome).length };
  }

  async #takeTurn(driver) {
    const { loop, iteration } = driver;
    const isRetry = driver.unanswered !== undefined;
    const name = `reply ${this.replies.size}`;
    // Now and then one that spans many pages.
    const text = `${name};`.padEnd(this.replies.size % 50 === 0 ? 100_000 : 1000, ' words');
    driver.unanswered ??= this.replies.set(name, { text, loopId: loop.loopId, iteration }).get(name);
    const reply = driver.unanswered;
    try {
      const { outcome, prompt } = await loop.ack({ iteration, agentResponse: reply.text });
      if (!isRetry) expect(outcome).not.toBe('duplicate');
      if (outcome === 'accepted') expect(prompt.text).toContain(`${nameOf(reply.text)};`);
      expect(prompt.iteration).toBeGreaterThan(iteration);
      reply.outcome = outcome;
      Object.assign(driver, { iteration: prompt.iteration, unanswered: undefined });
      this.answered++;
    } catch (error) {
      // A connection that breaks in mid-answer is a TypeError.
      if (error.code !== 'unavailable' && error.message !== 'terminated') throw error;
      this.failures.push(error.message);
      await sleep(RETRY_MS);
    }
  }
}

function readStore(db) {
  const all = (sql) => db.prepare(sql).all();
  return db.transaction(() => [
    all('SELECT text, late, loopId, number AS iteration FROM Reply JOIN Iteration i ON i.id = iterationId'),
    all(`SELECT loopId, number, outcome, (SELECT count(*) FROM Reply WHERE iterationId = i.id AND NOT late) AS accepted
         FROM Iteration i ORDER BY loopId, number`),
    new Map(
      db
        .prepare(`SELECT loopId || ' ' || iteration, group_concat(kind, ' ' ORDER BY id) FROM Event
                  WHERE kind GLOB 'iteration.*' AND kind NOT IN ('iteration.delivered', 'iteration.replied_late') GROUP BY 1`)
        .raw()
        .all(),
    ),
  ])();
}
