import type { ReactNode } from 'react';
import { useOverview } from '../_lib/session.ts';

/** The tab's title, which starts with how many things need a person. */
export function PageTitle({ title }: { title: string }) {
  const count = useOverview().data?.needsPerson;
  return <title>{`${count ? `(${count}) ` : ''}${title} · Ackloop`}</title>;
}

export function PageHeader({ title, hint, children }: { title: string; hint: ReactNode; children?: ReactNode }) {
  return (
    <header className="grid grid-cols-[1fr_auto] items-center gap-x-3 gap-y-1 md:gap-y-0.5">
      <PageTitle title={title} />
      <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
      <div className="flex flex-wrap justify-end gap-2 md:row-span-2 max-sm:[&>button>svg:first-child]:hidden">
        {children}
      </div>
      <p className="min-h-5 text-muted max-md:col-span-2">{hint}</p>
    </header>
  );
}
