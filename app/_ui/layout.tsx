import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId, useState } from 'react';
import { cn } from '../_lib/cn.ts';
import { Button } from './button.tsx';

export function PageHeader({ title, hint, children }: { title: string; hint?: ReactNode; children?: ReactNode }) {
  return (
    <header className="flex flex-wrap items-center justify-between gap-x-4 gap-y-3">
      <div className="min-w-0">
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        {hint && <p className="mt-0.5 text-muted">{hint}</p>}
      </div>
      <div className="flex flex-wrap items-center gap-2">{children}</div>
    </header>
  );
}

export function Card({ className, ...props }: ComponentProps<'div'>) {
  return <div className={cn('min-w-0 overflow-clip rounded-lg border bg-surface', className)} {...props} />;
}

interface SectionProps {
  title: string;
  count?: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, count, aside, children }: SectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="grid min-w-0 grid-cols-1 content-start gap-2">
      <div className="flex min-h-7 items-center gap-2">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        <span className="me-auto text-muted tabular-nums">{count}</span>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Leaves out the facts that have no value. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-2">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd className="wrap-anywhere text-end tabular-nums">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

interface DisclosureProps {
  summary: ReactNode;
  defaultOpen?: boolean;
  className?: string;
  children: ReactNode;
}

/** Renders nothing, and so loads nothing, until it is opened. */
export function Disclosure({ summary, defaultOpen = false, className, children }: DisclosureProps) {
  const [open, setOpen] = useState(defaultOpen);
  return (
    <details
      open={open}
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary className={cn('flex min-h-9 list-none items-center gap-2 -outline-offset-2', className)}>
        <ChevronRight className={cn('size-3.5 shrink-0 text-muted', open && 'rotate-90')} />
        {summary}
      </summary>
      {open && children}
    </details>
  );
}

/** Pages run from newest to oldest. */
export function Pager({ onNewest, onOlder }: { onNewest?: () => void; onOlder?: () => void }) {
  if (!onNewest && !onOlder) return null;
  return (
    <nav aria-label="Pages" className="flex justify-end gap-2">
      <Button disabled={!onNewest} onClick={onNewest}>
        <ChevronLeft />
        Newest
      </Button>
      <Button disabled={!onOlder} onClick={onOlder}>
        Older
        <ChevronRight />
      </Button>
    </nav>
  );
}
