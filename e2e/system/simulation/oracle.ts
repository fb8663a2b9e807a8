// Judges the server by two things alone: what its callers were told, and what a second connection reads in its file.
import assert from 'node:assert/strict';
import Database from 'better-sqlite3';
import { LoopModel } from './loop-model.ts';
import { RequestModel } from './request-model.ts';

/** The heartbeat may be 2 s old when a gap begins, and the gap be noticed 1 s after it ends. */
const GAP_SLACK_MS = 3000;

export class Oracle {
  loops = new Map();
  requests = new Map();
  /** The loops and requests that are still open. */
  open = new Set();
  /** How often each kind of event and each outcome of a call has occurred. */
  seen = {};
  #db;
  #eventsAfter;
  #statements = {};
  #events = [];
  #autonomousAgents = new Set();
  #round = 0;

  constructor(databaseFile) {
    this.#db = new Database(databaseFile, { readonly: true });
    this.#eventsAfter = this.#db.prepare('SELECT * FROM Event WHERE id > ? ORDER BY id');
  }

  pass(ms) {
    for (const model of this.open) model.pass(ms);
  }

  checkDeadlines() {
    for (const model of this.open) assert.ok(!model.isOverdue, `${model.id} is overdue`);
  }

  allowForGap() {
    for (const model of this.open) model.allowForGap(GAP_SLACK_MS);
  }

  /** Takes in the calls that have been answered and the events that have been stored since the last time. */
  observe(calls) {
    this.#round++;
    const answered = calls.filter(({ error }) => !error);
    for (const call of answered) this.#learnNames(call);
    const events = this.#eventsAfter.all(this.#events.length);
    for (const event of events) this.#onEvent(event, answered);
    for (const call of calls) this.#checkAgainstPlan(call, events);
    for (const call of answered) this.#learnHolds(call);

    // Calls that were made together ran in no known order, but a duplicate has an original.
    const acks = answered.filter(({ answers }) => answers);
    for (const outcome of ['accepted', 'late', 'duplicate']) {
      for (const call of acks.filter(({ result }) => result.outcome === outcome)) this.#onAck(call);
    }
    const pickups = answered.flatMap((call) => this.#promptsOf(call).map((prompt) => ({ call, prompt })));
    for (const { prompt } of pickups) this.loops.get(prompt.loopId).onPickup(prompt);
    for (const { call, prompt } of pickups) {
      this.loops.get(prompt.loopId).checkPrompt(prompt, (text) => text.round < this.#round || text.call === call.id);
    }
    for (const loopId of new Set([...events, ...acks.map(({ input }) => input)].map((each) => each.loopId))) {
      if (loopId) this.#checkStoredLoop(this.loops.get(loopId), -2);
    }
  }

  /** Compares the whole store with all that has been told. */
  checkStore() {
    assert.deepEqual(this.#eventsAfter.all(0), this.#events, 'the audit log was edited');
    assert.deepEqual(this.#column('SELECT id FROM Loop ORDER BY number'), [...this.loops.keys()]);
    for (const loop of this.loops.values()) this.#checkStoredLoop(loop, 0);
    const decisions = [...this.requests.values()].map(({ decision }) => decision);
    assert.deepEqual(this.#column('SELECT decision FROM Request ORDER BY number'), decisions);
  }

  get lastEvents() {
    return this.#events
      .slice(-30)
      .map(({ at, kind, loopId, iteration, requestId }) => [at, kind, loopId, iteration, requestId].join(' '));
  }

  close() {
    this.#db.close();
  }

  #column(sql, ...values) {
    this.#statements[sql] ??= this.#db.prepare(sql).pluck();
    return this.#statements[sql].all(...values);
  }

  #count(what) {
    this.seen[what] = (this.seen[what] ?? 0) + 1;
  }

  #learnNames({ who, input, starts, result }) {
    if (starts) this.loops.set(result.loop.loopId, new LoopModel(result.loop.loopId, starts));
    const id = result?.request?.requestId;
    if (!id || this.requests.has(id)) return;
    const asked = input.policy ? { ...input, loop: this.loops.get(input.loopId) } : { policy: 'approval' };
    this.requests.set(id, new RequestModel(id, { ...asked, sender: who }));
    this.requests.get(id).stops = (result.loopIds ?? []).map((loopId) => this.loops.get(loopId));
  }

  #learnHolds({ name, input, result }) {
    if (name === 'loops.note') {
      this.loops.get(input.loopId).notes.push({ text: input.text, carriedBy: [], round: this.#round });
    }
    const request = this.requests.get(result?.request?.requestId);
    if (!request || request.isHolding) return;
    request.isHolding = true;
    for (const loop of request.stops) if (!loop.isFinished) loop.stopRequest = request;
  }

  #onEvent(row, calls) {
    assert.equal(row.id, this.#events.push(row), 'the audit log has a hole');
    const event = { ...row, data: JSON.parse(row.data) };
    const { kind, loopId, requestId, data } = event;
    this.#count(kind);
    if (kind === 'agent.changed') this.#autonomousAgents[data.autonomous ? 'add' : 'delete'](event.agent);
    if (kind === 'request.opened' && event.role === 'system') {
      this.requests.set(requestId, new RequestModel(requestId, { policy: 'health_check', to: [data.to] }));
    }
    if (kind.startsWith('request.')) {
      const request = this.requests.get(requestId);
      assert.ok(request, 'a request was stored that nobody was told of');
      request.onEvent(event, this.#autonomousAgents);
      this.open[request.decision === 'pending' ? 'add' : 'delete'](request);
    } else if (loopId && kind !== 'access.refused') {
      const loop = this.loops.get(loopId);
      assert.ok(loop, 'a loop was stored that nobody was told of');
      const orders = calls.filter(({ who, input }) => who === 'operator' && input.loopId === loopId);
      loop.onEvent(
        event,
        orders.map(({ name }) => name),
      );
      this.open[loop.isFinished ? 'delete' : 'add'](loop);
    }
  }

  /** A plan may say that the call must be `refused`, and which `event` it must leave; `check` holds if it is alone. */
  #checkAgainstPlan({ who, name, refused, event, check, isAlone, metFullDisk, result, error }, events) {
    this.#count(error ? `refused as ${error.code}` : `${name} ${result?.outcome ?? 'answered'}`);
    if (error?.code === 'unavailable') return assert.ok(metFullDisk, `${name} failed: ${error.message}`);
    assert.notEqual(error?.code, 'invalid_input', error?.message);
    if (refused) assert.equal(error?.code, refused, `${name} by ${who} should be ${refused}`);
    if (event && (refused || !error)) {
      const isRecorded = events.some(({ kind, actor }) => kind === event && actor === who);
      assert.ok(isRecorded, `${name} left no ${event} event`);
    }
    if (isAlone) check?.(result, error);
  }

  #onAck({ id, who, input, answers, result }) {
    // A repeat that names no iteration answers none.
    if (answers === 'nothing') return assert.equal(result.outcome, 'duplicate', 'a retry answered an unread prompt');
    const reply = { text: input.agentResponse ?? input.reply ?? '', by: who, round: this.#round, call: id };
    this.loops.get(input.loopId).onAck(answers, result.outcome, reply);
  }

  #promptsOf({ who, result }) {
    const prompts = who === 'operator' ? [] : (result?.prompts ?? [result?.prompt ?? []].flat());
    for (const { loopId } of prompts) assert.equal(this.loops.get(loopId).agent, who, "an agent got another's prompt");
    return prompts;
  }

  /** Compares the rows with the model, from this index of its iterations on. */
  #checkStoredLoop(loop, from) {
    const iterations = loop.iterations.slice(from);
    const since = [loop.id, iterations[0]?.number ?? 1];
    assert.deepEqual(this.#column('SELECT status FROM Loop WHERE id = ?', loop.id), [loop.status]);
    assert.deepEqual(
      this.#column('SELECT outcome FROM Iteration WHERE loopId = ? AND number >= ? ORDER BY number', ...since),
      iterations.map(({ outcome }) => outcome),
      'the iterations differ from their events',
    );
    const stored = this.#column(
      `SELECT concat_ws(' ', number, late, "by", text) FROM Iteration i JOIN Reply ON iterationId = i.id
       WHERE loopId = ? AND number >= ?`,
      ...since,
    );
    const told = loop.replies
      .filter(({ iteration }) => iteration >= since[1])
      .map(({ iteration, late, by, text }) => [iteration, +late, by, text].join(' '));
    assert.deepEqual(stored.sort(), told.sort(), 'the stored replies differ from those that were answered');
    const unanswered = iterations.filter(({ outcome, isAccepted }) => outcome === 'acknowledged' && !isAccepted);
    assert.deepEqual(unanswered, [], 'an acknowledgment was invented');
  }
}
