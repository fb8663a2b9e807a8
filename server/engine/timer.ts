import type { Clock } from './clock.ts';

// Node's timers miss a laptop's sleep, so none is trusted for longer than this.
const MAX_SLEEP_MS = 1000;

/** The one timer: it sleeps until the nearest deadline. */
export class Timer {
  #wakeAt = Number.POSITIVE_INFINITY;
  #cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly onWake: () => void,
  ) {}

  /** Makes sure of a call within `ms`. */
  wakeWithin(ms: number): void {
    const delay = Math.max(0, Math.min(ms, MAX_SLEEP_MS));
    const wakeAt = this.clock.now() + delay;
    if (wakeAt >= this.#wakeAt) return;
    this.#cancel?.();
    this.#wakeAt = wakeAt;
    this.#cancel = this.clock.after(delay, () => {
      this.#wakeAt = Number.POSITIVE_INFINITY;
      this.onWake();
    });
  }

  stop(): void {
    this.#cancel?.();
    this.#wakeAt = Number.NEGATIVE_INFINITY;
  }
}
