// What the documentation says of one request, written apart from the server's rules and importing none of them.
import assert from 'node:assert/strict';

const POLICIES = {
  pre_operation: { seconds: 60, remindersAt: [15, 30, 45] },
  approval: { seconds: 120, remindersAt: [60, 90] },
  emergency_handoff: { seconds: 30, remindersAt: [10, 20] },
  health_check: { seconds: 30, remindersAt: [] },
};

export const ANSWERS = {
  ok: 'agree',
  ' Ready. ': 'agree',
  APPROVED: 'agree',
  'not ready': 'wait',
  'busy!': 'wait',
  no: 'refuse',
  'yes and no': 'unclear',
};

export class RequestModel {
  decision = 'pending';
  /** Whether an operator has said yes. */
  isApproved = false;
  /** The loops that it asks to stop, if any. */
  stops = [];
  #age = 0;
  #slack = 0;
  #extension = 0;
  /** Whether each party that has answered agrees. */
  #agrees = new Map();
  #verdict;

  constructor(id, { policy, sender, to = [], loop, timeout = POLICIES[policy].seconds * 1000 }) {
    Object.assign(this, { id, policy, sender, to, loop, timeout });
    this.reminders = POLICIES[policy].remindersAt.map((at) => Math.round((at / POLICIES[policy].seconds) * timeout));
  }

  get isOverdue() {
    return this.#verdict !== undefined || this.#age > this.#due + this.#slack;
  }

  get #due() {
    return this.reminders[0] ?? this.timeout + this.#extension;
  }

  pass(ms) {
    this.#age += ms;
  }

  allowForGap(slack) {
    this.#slack += slack;
  }

  onEvent({ kind, actor, data }, autonomousAgents) {
    if (kind === 'request.answered' && this.decision === 'pending') this.#answer(actor, data.answer);
    if (kind !== 'request.reminded' && kind !== 'request.decided') return;
    assert.equal(this.decision, 'pending', 'a decided request changed');
    if (kind === 'request.reminded' || data.timedOut) assert.ok(this.#age >= this.#due, `${kind} came early`);
    if (kind === 'request.reminded') return assert.ok(this.reminders.shift(), 'there was a reminder too many');
    if (data.timedOut) assert.deepEqual(this.reminders, [], 'a reminder was left out');
    const isMoot = this.stops.length > 0 && !data.timedOut && this.#verdict === undefined;
    const expected = data.timedOut ? this.#fallback(autonomousAgents) : this.#verdict;
    if (isMoot) assert.ok(!this.stops.some((loop) => loop.stopRequest === this), 'a stop request was dropped');
    else assert.equal(data.decision, expected, `${this.id} was decided wrongly`);
    this.decision = data.decision;
  }

  #answer(party, answer) {
    assert.ok(party === 'operator' || this.to.includes(party), 'an agent answered a request that was not sent to it');
    const [, meaning] = Object.entries(ANSWERS).find(([words]) => words.trim() === answer);
    this.#agrees.set(party, meaning === 'agree' || (meaning === 'unclear' && !!this.#agrees.get(party)));
    this.isApproved = !!this.#agrees.get('operator');
    if (meaning === 'wait') this.#extension = 60_000;
    else if (meaning === 'refuse') this.#verdict = 'abort';
    else if (this.isApproved || (this.to.length > 0 && this.to.every((agent) => this.#agrees.get(agent))))
      this.#verdict = 'proceed';
  }

  #fallback(autonomousAgents) {
    if (this.policy === 'emergency_handoff') return 'proceed';
    if (this.stops.length > 0 || [...this.#agrees.values()].includes(false)) return 'abort';
    const isAutonomous = autonomousAgents.has(this.sender) || this.loop?.modes.autonomous;
    return this.policy === 'pre_operation' || (this.policy === 'approval' && isAutonomous) ? 'proceed' : 'abort';
  }
}
