import { Countdown } from './time.tsx';

interface Props {
  who: string;
  what: string;
  until: string | null;
  afterwards: string | null;
}

/** Who is awaited, until when, and what happens then. */
export function Wait({ who, what, until, afterwards }: Props) {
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
