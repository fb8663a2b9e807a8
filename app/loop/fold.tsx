import type { ReactNode } from 'react';
import { Disclosure } from '../_ui/layout.tsx';

interface FoldProps {
  summary: ReactNode;
  /** Figures, at the far end. */
  facts?: ReactNode;
  defaultOpen?: boolean;
  children: ReactNode;
}

/** A part of an iteration that opens on demand. */
export function Fold({ summary, facts, defaultOpen, children }: FoldProps) {
  return (
    <Disclosure
      defaultOpen={defaultOpen}
      className="flex-wrap gap-y-0.5 px-3.5 py-1.5 hover:bg-canvas md:px-4.5"
      summary={
        <>
          <span className="flex grow items-center gap-2 font-medium md:ps-2">{summary}</span>
          <span className="text-muted text-xs tabular-nums">{facts}</span>
        </>
      }
    >
      <div className="grid grid-cols-1 gap-2 px-3 pt-1 pb-3 md:ps-12">{children}</div>
    </Disclosure>
  );
}
