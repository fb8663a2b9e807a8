import { cn } from '../_lib/cn.ts';
import { Link } from './link.tsx';

/** A row's title. It makes the whole of its `row` a link, and the J and K keys stop on it. */
export function RowLink({ href, className, children }: { href: string; className?: string; children: string }) {
  return (
    <Link
      data-row
      href={href}
      dir="auto"
      className={cn(
        'text-left outline-none after:absolute after:inset-0 after:rounded-md after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2',
        className,
      )}
    >
      {children}
    </Link>
  );
}
