import type { LoopRow } from '../_lib/api.ts';
import { Countdown } from '../_ui/time.tsx';

/** Who is awaited, until when, and what happens then. */
export function Wait({ awaiting: { who, what, until, afterwards } }: { awaiting: NonNullable<LoopRow['awaiting']> }) {
  return (
    <>
      Waiting for {who} to {what}
      {until && (
        <>
          ;{' '}
          <span className="font-medium text-ink">
            <Countdown to={until} />
          </span>{' '}
          {afterwards}
        </>
      )}
      .
    </>
  );
}
