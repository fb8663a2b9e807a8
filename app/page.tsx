'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { memo } from 'react';
import { Activity, useCharts } from './_home/activity.tsx';
import { FirstRun } from './_home/first-run.tsx';
import { NeedsYou } from './_home/needs-you.tsx';
import { type Inputs, trpc } from './_lib/api.ts';
import { formatCost, plural } from './_lib/format.ts';
import { STATUS_CHANGES } from './_lib/live.ts';
import { useOverview } from './_lib/session.ts';
import { PageHeader } from './_shell/page-header.tsx';
import { Card, Section } from './_ui/layout.tsx';
import { Loaded } from './_ui/states.tsx';
import { LoopRows } from './loops/loop-rows.tsx';
import { NewLoopButton } from './loops/new-loop-dialog.tsx';

interface LoopSectionProps {
  title: string;
  filter: Inputs['loopList'];
  href: string;
  empty: string;
  changedBy?: RegExp;
}

function LoopSection({ title, filter, href, empty, changedBy }: LoopSectionProps) {
  const list = useQuery(trpc.loopList.queryOptions(filter, { meta: { pauseMs: 250, kinds: changedBy } }));
  const all = (
    <Link href={href} prefetch={false} aria-label={`View all: ${title}`} className="text-muted hover:text-ink">
      View all
    </Link>
  );
  return (
    <Section title={title} count={list.data?.total} aside={all}>
      <Card>
        <Loaded query={list}>
          {({ loops }) => (loops.length > 0 ? <LoopRows loops={loops} /> : <p className="p-3 text-muted">{empty}</p>)}
        </Loaded>
      </Card>
    </Section>
  );
}

function LastDay() {
  const total = useCharts('day').data?.total;
  if (!total) return null;
  const cost = total.costUsd === null ? '' : `, at a reported cost of ${formatCost(total.costUsd)}`;
  return `In the last day: ${plural(total.iterations, 'iteration')} and ${plural(total.timeouts, 'timeout')}${cost}.`;
}

// The overview changes with every event, and must not redraw the charts each time.
const Sections = memo(() => (
  <>
    <PageHeader title="Home" hint={<LastDay />}>
      <NewLoopButton />
    </PageHeader>
    <NeedsYou />
    <LoopSection
      title="Live loops"
      filter={{ statuses: ['running'], limit: 10 }}
      href="/loops?status=running"
      empty="No loop is running."
    />
    <Activity />
    <LoopSection
      title="Ended"
      filter={{ statuses: ['completed', 'exhausted', 'stopped'], order: 'activity', limit: 5 }}
      href="/loops?order=activity"
      empty="No loop has ended yet."
      changedBy={STATUS_CHANGES}
    />
  </>
));

export default function HomePage() {
  return (
    <Loaded query={useOverview()}>
      {({ loops, needsPerson }) =>
        needsPerson === 0 && !Object.values(loops).some(Boolean) ? <FirstRun /> : <Sections />
      }
    </Loaded>
  );
}
