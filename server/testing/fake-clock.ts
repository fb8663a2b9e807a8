/** A clock that moves only when told. Like Node's timers, its own do not notice a jump of the wall clock. */
export function fakeClock(start = Date.UTC(2030, 0, 1)) {
  let elapsed = 0;
  let offset = start;
  const timers = new Set<{ at: number; callback: () => void }>();

  return {
    now: () => offset + elapsed,
    after(ms: number, callback: () => void) {
      const timer = { at: elapsed + ms, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    /** Lets `ms` pass, firing each timer at its own time and awaiting `settle` after it. */
    async advance(ms: number, settle: () => Promise<void>) {
      const end = elapsed + ms;
      for (;;) {
        await settle();
        const [next] = [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
        if (!next) break;
        timers.delete(next);
        elapsed = Math.max(elapsed, next.at);
        next.callback();
      }
      elapsed = end;
    },
    /** Moves the wall clock alone, as a laptop's sleep or a correction does. */
    jump(ms: number) {
      offset += ms;
    },
  };
}
