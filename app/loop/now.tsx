import { useQuery } from '@tanstack/react-query';
import { type LoopRow, trpc } from '../_lib/api.ts';
import { capitalize } from '../_lib/format.ts';
import { CopyBlock } from '../_ui/copy.tsx';
import { Callout } from '../_ui/detail.tsx';
import { LOOP_STATUS } from '../_ui/looks.ts';
import { ActionButton } from '../_ui/menu.tsx';
import { loopActions } from '../loops/actions.tsx';
import { NeedButtons, needLook } from '../loops/loop-need.tsx';
import { Wait } from '../loops/wait.tsx';
import { AnswerButtons, RequestWait } from '../requests/answer.tsx';

function StopRequest({ requestId }: { requestId: string }) {
  const { data: request } = useQuery(trpc.request.queryOptions({ requestId }));
  if (!request) return null;
  return (
    <Callout look={{ ...LOOP_STATUS.stopped, tone: 'accent' }} buttons={<AnswerButtons request={request} />}>
      <p className="font-medium">
        {request.from} asks: <bdi>{request.message}</bdi>
      </p>
      <RequestWait request={request} />
    </Callout>
  );
}

function WakeUp({ loopId }: { loopId: string }) {
  // An agent that stops listening leaves no event.
  const { data } = useQuery(trpc.connect.wakeUp.queryOptions({ loopId }, { refetchInterval: 5000 }));
  if (!data) return null;
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <p className="text-muted">No agent is listening. Paste this into the agent's chat:</p>
      <CopyBlock label="the message" text={data.message} />
    </div>
  );
}

function Buttons({ loop }: { loop: LoopRow }) {
  const { ack, clear, force, confirm } = loopActions(loop);
  if (!confirm.disabled) return <NeedButtons loop={loop} />;
  if (ack.disabled && clear.disabled && force.disabled) return null;
  return (
    <>
      <ActionButton action={clear} />
      <ActionButton action={force} />
      {loop.kind !== 'respawn' && <ActionButton action={ack} variant="primary" />}
    </>
  );
}

/** How the loop stands: who is awaited, or why it ended. */
export function Now({ loop }: { loop: LoopRow }) {
  const { loopId, kind, status, reason, awaiting, stopRequestId, notes } = loop;
  const look = needLook(loop);
  return (
    <>
      {stopRequestId ? (
        <StopRequest requestId={stopRequestId} />
      ) : (
        // The key takes the focus off a button whose iteration has gone.
        <Callout look={look} buttons={<Buttons key={loop.iteration} loop={loop} />}>
          {(reason || !awaiting) && (
            <p className="user-text font-medium">
              {status === 'running'
                ? capitalize(reason ?? status)
                : `${LOOP_STATUS[status].label}${reason ? `: ${reason}` : ''}`}
            </p>
          )}
          {awaiting && <Wait awaiting={awaiting} />}
        </Callout>
      )}
      {kind === 'ai2ai' && (status === 'running' || status === 'stalled') && <WakeUp loopId={loopId} />}
      {[...new Set(notes)].map((note) => (
        <p key={note} className="user-text line-clamp-4 border-accent border-s-2 ps-3">
          <span className="font-medium text-accent">Note for the agent: </span>
          {note}
        </p>
      ))}
    </>
  );
}
