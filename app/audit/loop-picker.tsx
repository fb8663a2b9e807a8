import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Popover } from 'radix-ui';
import { type ComponentProps, useState } from 'react';
import { trpc } from '../_lib/api.ts';
import { useDebounced } from '../_lib/use-debounced.ts';
import { Badge } from '../_ui/badge.tsx';
import { SelectButton } from '../_ui/field.tsx';
import { LOOP_STATUS } from '../_ui/looks.ts';
import { menuItem, popup } from '../_ui/menu.tsx';
import { Ago } from '../_ui/time.tsx';

const SHOWN = 20;
const item = `${menuItem} aria-selected:bg-hover`;

function Choices({ onChoose }: { onChoose(loopId: string): void }) {
  const [typed, setTyped] = useState('');
  const [pointed, setPointed] = useState<string>();
  const search = useDebounced(typed);
  // The list holds still while it is open.
  const { data, error, isPlaceholderData } = useQuery(
    trpc.loopList.queryOptions(
      { search, order: 'activity', limit: SHOWN },
      { placeholderData: keepPreviousData, staleTime: 'static', gcTime: 0 },
    ),
  );
  const isBehind = search !== typed || isPlaceholderData;
  const ids = [...(typed ? [] : ['any']), ...(data?.loops.map(({ loopId }) => loopId) ?? [])];
  return (
    <Command
      label="Search loops"
      loop
      shouldFilter={false}
      value={ids.find((id) => id === pointed) ?? ids[0]}
      onValueChange={setPointed}
      // Enter must not choose from the answer to earlier keys.
      onKeyDown={(event) => event.key === 'Enter' && isBehind && event.preventDefault()}
    >
      <Command.Input
        placeholder="Search by topic, id or agent"
        maxLength={200}
        value={typed}
        onValueChange={setTyped}
        className="mb-1 h-9 w-full border-b px-2 text-base outline-none md:text-sm"
      />
      <Command.List aria-busy={isBehind} className="max-h-[min(20rem,45dvh)] overflow-y-auto">
        {!typed && (
          <Command.Item value="any" className={item} onSelect={() => onChoose('')}>
            Any
          </Command.Item>
        )}
        {data?.loops.map(({ loopId, title, status, updatedAt }) => (
          <Command.Item key={loopId} value={loopId} title={loopId} className={item} onSelect={() => onChoose(loopId)}>
            <span dir="auto" className="me-auto truncate">
              {title}
            </span>
            <span className="text-muted text-xs max-sm:hidden">
              <Ago at={updatedAt} />
            </span>
            <Badge {...LOOP_STATUS[status]} />
          </Command.Item>
        ))}
      </Command.List>
      {(error || data?.total === 0) && <p className="p-2 text-muted">{error?.message ?? 'No loops match.'}</p>}
    </Command>
  );
}

type Props = Omit<ComponentProps<'button'>, 'onChange'> & { value: string; onChange(loopId: string): void };

/** There can be too many loops for a plain list, so this one is searched. */
export function LoopPicker({ value, onChange, ...props }: Props) {
  const [isOpen, setOpen] = useState(false);
  const chosen = useQuery(trpc.loop.queryOptions({ loopId: value }, { enabled: !!value, staleTime: 'static' }));
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <SelectButton {...props}>{value ? (chosen.data?.title ?? value) : 'Any'}</SelectButton>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Choose a loop"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className={`${popup} w-[min(32rem,100vw-1rem)]`}
        >
          <Choices
            onChoose={(loopId) => {
              onChange(loopId);
              setOpen(false);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
