import { lazy, Suspense } from 'react';
import type { ChartProps } from './chart.tsx';
import { Card } from './layout.tsx';

// The chart library is the largest part of the dashboard, and no page should wait for it.
const Chart = lazy(() => import('./chart.tsx'));

export function ChartCard({ figure, empty, ...chart }: ChartProps & { figure: string; empty: string }) {
  const hasData = chart.points.some((point) => point.y);
  return (
    <Card className="overflow-visible p-3">
      <figure>
        <figcaption className="flex items-baseline justify-between gap-2 px-1">
          <span className="text-muted">{chart.title}</span>
          <span className="font-semibold text-base tabular-nums">{figure}</span>
        </figcaption>
        <div className="mt-1 h-32">
          {hasData ? (
            <Suspense>
              <Chart {...chart} />
            </Suspense>
          ) : (
            <p className="grid h-full place-content-center text-muted text-xs">{empty}</p>
          )}
        </div>
      </figure>
    </Card>
  );
}
