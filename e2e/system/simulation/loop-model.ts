// What the documentation says of one loop, written apart from the server's rules and importing none of them.
import assert from 'node:assert/strict';

const PICKUP_MS = 10 * 60_000;
/** A check whose server died is run again when its lease is over. */
const CHECK_RETRY_MS = 17_000;
const LATE_REPLIES_CARRIED = 3;
const CLOSINGS = ['acknowledged', 'timed_out', 'cleared', 'forced', 'skipped', 'cancelled'];

export class LoopModel {
  status = 'running';
  iterations = [];
  /** The replies that callers were told are stored. */
  replies = [];
  notes = [];
  owedLateReplies = [];
  /** The newest iteration that its agent was handed. */
  handed = null;
  stopRequest = null;
  /** How long it has run, unheld, on a server that was awake. Its deadline is on this scale. */
  #ran = 0;
  #due = Number.POSITIVE_INFINITY;
  #slack = 0;
  #sinceIssue = Number.POSITIVE_INFINITY;
  #timeouts = 0;
  #check = null;

  constructor(id, { kind, agent, requireAck = true, interval, ackTimeout, maxIterations = 999_999, ...modes }) {
    const [usual, floor] = kind === 'ai2ai' ? [3000, 3000] : requireAck ? [0, 0] : [5000, 1000];
    Object.assign(this, { id, kind, agent, requireAck, maxIterations, modes });
    this.interval = Math.max(interval ?? usual, floor);
    this.timeout = requireAck ? (ackTimeout ?? (kind === 'ai2ai' ? 30 * 60_000 : 30_000)) : this.interval;
  }

  get pending() {
    const newest = this.iterations.at(-1);
    return newest?.outcome === 'pending' ? newest : undefined;
  }

  get isFinished() {
    return ['exhausted', 'completed', 'stopped'].includes(this.status);
  }

  get awaitsStopAnswer() {
    return this.stopRequest?.decision === 'pending';
  }

  /** Whether a poll by its agent must return a prompt. */
  get hasPromptToGive() {
    return !!this.pending && !this.awaitsStopAnswer && (this.status !== 'paused' || this.pending.isPickedUp);
  }

  get isOverdue() {
    return this.#ran > this.#due + this.#slack;
  }

  /** Unknown if the newest replies raced. */
  get lastReply() {
    const [last, previous] = this.replies.slice(-2).reverse();
    return last?.round === previous?.round ? undefined : last;
  }

  pass(ms) {
    this.#sinceIssue += ms;
    if (this.status === 'running' && !this.awaitsStopAnswer) this.#ran += ms;
    else if (!this.pending) this.#awaitIssue();
    // A hold that came just as the deadline fell due keeps it from firing.
    else this.#due = Math.max(this.#due, this.#ran);
  }

  /** Downtime is measured from the last heartbeat, so a deadline may move a little further than the gap. */
  allowForGap(slack) {
    this.#slack += slack;
    this.#sinceIssue = Number.POSITIVE_INFINITY;
  }

  /** `orders` are the names of the calls that an operator has just made on this loop. */
  onEvent({ kind, iteration, role, data }, orders) {
    const [subject, verb] = kind.split('.');
    if (this.status === 'stopped') assert.equal(kind, 'iteration.replied_late', 'a stopped loop changed');
    if (kind === 'iteration.issued') this.#issue(iteration);
    else if (subject === 'iteration' && CLOSINGS.includes(verb)) this.#close(iteration, verb, orders);
    else if (subject === 'loop') this.#changeStatus(verb, data, orders);
    else if (subject === 'check') this.#check = verb;
    else if (verb === 'replied_late') this.#timeouts = 0;
    else if (verb === 'progressed' && role === 'agent' && this.kind === 'ai2ai' && this.pending.isPickedUp)
      this.#startClock(this.timeout);
    if (subject === 'check') this.#awaitIssue();
  }

  /** Its agent was handed this prompt. */
  onPickup({ iteration: number, text }) {
    const iteration = this.iterations[number - 1];
    if (iteration === this.pending && !iteration.isPickedUp && this.kind === 'ai2ai') this.#startClock(this.timeout);
    iteration.isPickedUp = true;
    this.handed = Math.max(this.handed, number);
    for (const note of this.notes) if (text.includes(note.text)) note.carriedBy.push(iteration);
    this.owedLateReplies = this.owedLateReplies.filter((reply) => !text.includes(reply.text));
  }

  /** `isOwed` tells whether a note or late reply surely came before this prompt was handed out. */
  checkPrompt({ iteration: number, text }, isOwed) {
    const last = this.replies.findLast((reply) => !reply.late && reply.iteration < number);
    assert.ok(text.includes(last?.text ?? ''), 'a prompt lacks the last reply');
    this.notes = this.notes.filter(({ carriedBy }) => !carriedBy.some(({ outcome }) => outcome === 'acknowledged'));
    for (const note of this.notes.filter(isOwed)) assert.ok(text.includes(note.text), 'a prompt lacks a note');
    assert.deepEqual(this.owedLateReplies.filter(isOwed), [], 'a prompt lacks a late reply');
  }

  /** An ack of this iteration was answered with `outcome`. */
  onAck(number, outcome, reply) {
    const iteration = this.iterations[number - 1];
    assert.ok(iteration, 'an iteration was answered before it was issued');
    assert.notEqual(iteration.outcome, 'pending', `an ack was ${outcome}, but its iteration is still pending`);
    const isStored = this.replies.some((stored) => stored.iteration === number && stored.text === reply.text);
    if (outcome === 'duplicate') return assert.ok(isStored || !reply.text, 'a new reply was taken for a duplicate');
    assert.ok(!isStored, 'a reply was stored twice');
    if (outcome === 'accepted') {
      assert.ok(iteration.outcome === 'acknowledged' && !iteration.isAccepted, 'an iteration accepted a second ack');
      iteration.isAccepted = true;
    }
    if (!reply.text) return;
    const stored = { ...reply, iteration: number, late: outcome === 'late' };
    this.replies.push(stored);
    if (stored.late && this.owedLateReplies.push(stored) > LATE_REPLIES_CARRIED) this.owedLateReplies = [];
  }

  #startClock(ms) {
    this.#due = this.#ran + ms;
    this.#slack = 0;
  }

  #awaitIssue() {
    this.#startClock(this.#check === 'started' ? CHECK_RETRY_MS : this.interval);
  }

  #issue(number) {
    assert.ok(!this.pending && number === this.iterations.length + 1, 'an iteration advanced twice, or was left out');
    assert.ok(number <= this.maxIterations, 'a prompt went past the limit');
    assert.ok(['running', 'stalled'].includes(this.status) && !this.awaitsStopAnswer, 'a held loop issued a prompt');
    assert.ok(this.#sinceIssue >= this.interval, 'a prompt came before the interval had passed');
    this.iterations.push({ number, outcome: 'pending' });
    this.#sinceIssue = 0;
    this.#check = null;
    this.#startClock(this.kind === 'ai2ai' ? PICKUP_MS : this.timeout);
  }

  #close(number, outcome, orders) {
    if (['forced', 'cleared'].includes(outcome)) this.#sinceIssue = Number.POSITIVE_INFINITY;
    if (outcome === 'forced') assert.ok(orders.includes('loops.force'), 'no operator forced the loop');
    // Between two iterations, Force only cuts the wait short.
    if (outcome === 'forced' && !this.pending) return;
    assert.equal(number, this.pending?.number, 'an iteration closed twice');
    if (outcome === 'timed_out' || outcome === 'skipped') {
      assert.equal(outcome, this.requireAck ? 'timed_out' : 'skipped');
      assert.ok(this.kind === 'plain' || this.pending.isPickedUp, 'a prompt timed out before it was picked up');
      assert.ok(this.#ran >= this.#due, `a deadline fired ${this.#due - this.#ran} ms early`);
    }
    if (outcome === 'timed_out') assert.ok(++this.#timeouts <= 5, 'the loop did not stall');
    if (outcome === 'acknowledged') this.#timeouts = 0;
    this.pending.outcome = outcome;
    this.#awaitIssue();
  }

  #changeStatus(verb, data, orders) {
    const ordered = (...names) => names.some((name) => orders.includes(`loops.${name}`));
    const isUncollected = this.kind === 'ai2ai' && !!this.pending && !this.pending.isPickedUp && this.#ran >= this.#due;
    const mayPause = {
      operator: ordered('pause'),
      review: this.modes.approveEach,
      confirmation: this.modes.verificationMode,
      dry: this.kind === 'ai2ai',
    };
    const [status, isJustified] = {
      stalled: ['stalled', this.#timeouts === 5 || isUncollected],
      revived: ['running', this.status === 'stalled'],
      paused: ['paused', mayPause[data?.cause]],
      resumed: ['running', ordered('resume', 'update', 'note', 'confirm')],
      exhausted: ['exhausted', !this.pending && this.iterations.length === this.maxIterations],
      completed: ['completed', ordered('confirm') || this.#check === 'passed'],
      stopped: ['stopped', ordered('stop') || this.stopRequest?.isApproved],
    }[verb] ?? [this.status, true];
    assert.ok(isJustified, `the loop was ${verb} without cause`);
    if (verb === 'changed') this.maxIterations = data.maxIterations;
    // The pace is worked out anew, which after the clock has gone back takes a whole interval.
    if (!this.pending) this.#awaitIssue();
    if (verb === 'stalled' && this.pending) this.#startClock(PICKUP_MS);
    if (verb === 'revived' || verb === 'resumed') this.#timeouts = 0;
    this.status = status;
    if (!this.isFinished) return;
    this.stopRequest = null;
    this.#sinceIssue = Number.POSITIVE_INFINITY;
  }
}
