import { useCallback, useState } from 'react';

/** Whether the element that gets the ref has left through the top of the window. */
export function useScrolledPast() {
  const [isPast, setPast] = useState(false);
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const observer = new IntersectionObserver((entries) => setPast(!entries.at(-1)?.isIntersecting), {
      rootMargin: '0px 0px 1000000px',
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, isPast] as const;
}
