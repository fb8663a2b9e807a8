import { CircleExclamationPoint, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="flex flex-col items-center gap-1 px-6 py-12 text-center">
      <span className="mb-2 rounded-lg border bg-sunken p-2.5 text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-medium">{title}</p>
      {children && <p className="wrap-anywhere max-w-md text-muted">{children}</p>}
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}

export function NoMatch({ noun, onClear }: { noun: string; onClear(): void }) {
  return (
    <Empty icon={SearchX} title={`No ${noun} match`} action={<Button onClick={onClear}>Clear filters</Button>}>
      Try other words, or fewer filters.
    </Empty>
  );
}

export function Failure({ message, onRetry }: { message: string; onRetry(): void }) {
  return (
    <div role="alert">
      <Empty
        icon={CircleExclamationPoint}
        title="This could not be loaded"
        action={<Button onClick={onRetry}>Try again</Button>}
      >
        {message}
      </Empty>
    </div>
  );
}

export function Loading() {
  return (
    <div role="status" aria-label="Loading" className="grid animate-pulse gap-4 p-4">
      {['w-2/3', 'w-5/6', 'w-1/2'].map((width) => (
        <div key={width} className={`h-4 rounded bg-hover ${width}`} />
      ))}
    </div>
  );
}

interface Query {
  data: unknown;
  error: { message: string } | null;
  refetch(): unknown;
}

interface LoadedProps<Q extends Query> {
  query: Q;
  children(data: Exclude<Q['data'], undefined>): ReactNode;
}

/** Data that is already on screen stays there when a refresh fails. */
export function Loaded<Q extends Query>({ query, children }: LoadedProps<Q>) {
  if (query.data !== undefined) return children(query.data as Exclude<Q['data'], undefined>);
  return query.error ? <Failure message={query.error.message} onRetry={() => query.refetch()} /> : <Loading />;
}
