import type { ComponentProps } from 'react';
import { cn } from '../_lib/cn.ts';

/** A box that the keyboard can scroll too. */
export function Scroller({ className, ...props }: ComponentProps<'div'>) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
  return <div tabIndex={0} className={cn('relative max-h-96 overflow-auto -outline-offset-2', className)} {...props} />;
}

/** A program's output, or any other text that is shown as it is. */
export function Output({ text, className }: { text: string; className?: string }) {
  return (
    <Scroller className={cn('rounded-md border bg-sunken p-3', className)}>
      <pre className="user-text font-mono text-xs leading-5">{text}</pre>
    </Scroller>
  );
}
