import type { ReactNode } from 'react';
import { useOverview } from '../_lib/session.ts';

/** The tab's title, which starts with how many things need a person. */
export function PageTitle({ title }: { title: string }) {
  const count = useOverview().data?.needsPerson;
  return <title>{`${count ? `(${count}) ` : ''}${title} · Ackloop`}</title>;
}

export function PageHeader({ title, hint, children }: { title: string; hint: ReactNode; children?: ReactNode }) {
  return (
    <header className="flex flex-wrap items-center justify-between gap-x-4 gap-y-3">
      <PageTitle title={title} />
      <div className="min-w-0">
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        <p className="mt-0.5 min-h-5 text-muted">{hint}</p>
      </div>
      {children && <div className="flex flex-wrap items-center gap-2">{children}</div>}
    </header>
  );
}
