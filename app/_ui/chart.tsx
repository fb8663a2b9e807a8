import { Bar, CartesianGrid, Cell, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';

export interface ChartProps {
  title: string;
  points: { x: number; y: number | null; color?: string }[];
  shape?: 'line';
  color: string;
  formatX(x: number): string;
  formatY(y: number): string;
  whole?: boolean;
}

const axis = { axisLine: false, tickLine: false, tick: { fill: 'var(--color-muted)', fontSize: 11 } };

export default function Chart({ title, points, shape, color, formatX, formatY, whole }: ChartProps) {
  return (
    <ComposedChart responsive data={points} aria-label={title} className="size-full" margin={{ top: 8, right: 4 }}>
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis dataKey="x" tickFormatter={formatX} minTickGap={40} height={22} {...axis} />
      <YAxis tickFormatter={formatY} tickCount={3} allowDecimals={!whole} width="auto" {...axis} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: 'var(--color-edge)' }}
        content={({ label, payload: [point] }) =>
          point && (
            <p className="rounded-md border bg-surface px-2 py-1 text-xs shadow-md">
              <span className="text-muted">{formatX(Number(label))}</span> {formatY(Number(point.value))}
            </p>
          )
        }
      />
      {shape === 'line' ? (
        <Line
          dataKey="y"
          stroke={color}
          strokeWidth={1.5}
          dot={{ r: 1.5, fill: color }}
          connectNulls
          isAnimationActive={false}
        />
      ) : (
        <Bar dataKey="y" fill={color} radius={[2, 2, 0, 0]} maxBarSize={24} isAnimationActive={false}>
          {points.map((point) => (
            <Cell key={point.x} fill={point.color ?? color} />
          ))}
        </Bar>
      )}
    </ComposedChart>
  );
}
