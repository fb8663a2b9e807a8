import { useSyncExternalStore } from 'react';

const listeners = new Set<() => void>();
let skew = 0;
let timer: ReturnType<typeof setInterval> | undefined;

/** Deadlines are the server's, so countdowns follow its clock and not the browser's. */
export function setServerTime(now: number) {
  skew = now - Date.now();
}

export const serverTime = () => Date.now() + skew;

function subscribe(listener: () => void) {
  if (listeners.size === 0) {
    timer = setInterval(() => {
      for (const notify of listeners) notify();
    }, 250);
  }
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

/** One timer serves the page, and a component renders again only when what it reads from the time changes. */
export function useClock<T extends string | number | boolean>(read: (now: number) => T): T {
  return useSyncExternalStore(subscribe, () => read(serverTime()));
}
