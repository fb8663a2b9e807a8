import { useQuery } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { trpc } from '../_lib/api.ts';
import { Select } from '../_ui/field.tsx';

/** Being seen is no event, so the list is also read again now and then. */
export const useAgents = () =>
  useQuery(trpc.agentList.queryOptions(undefined, { meta: { pauseMs: 500 }, refetchInterval: 10_000 }));

type Props = Omit<ComponentProps<typeof Select>, 'options'> & { anyLabel: string; others?: string[] };

export function AgentSelect({ anyLabel, others = [], ...props }: Props) {
  const agents = useAgents().data ?? [];
  const current = String(props.value ?? props.defaultValue ?? '');
  const names = [...others, ...agents.map(({ name }) => name), current].filter(Boolean);
  return <Select options={{ '': anyLabel, ...Object.fromEntries(names.map((name) => [name, name])) }} {...props} />;
}
