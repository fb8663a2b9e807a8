import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { cn } from '../_lib/cn.ts';

export const TONES = {
  neutral: 'text-muted',
  accent: 'text-accent',
  info: 'text-info',
  good: 'text-good',
  warn: 'text-warn',
  bad: 'text-bad',
};

/** A status is always a word, an icon and a colour. */
export interface Look {
  label: string;
  icon: LucideIcon;
  tone: keyof typeof TONES;
}

export function Badge({ label, icon: Icon, tone }: Look) {
  return (
    <span
      className={cn(
        'inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-full bg-current/10 ps-1.5 pe-2 font-medium text-xs',
        TONES[tone],
      )}
    >
      <Icon className="size-3" />
      {label}
    </span>
  );
}

export function Tag({ children }: { children: ReactNode }) {
  return (
    <span className="inline-flex h-5 shrink-0 items-center whitespace-nowrap rounded border px-1.5 text-muted text-xs">
      {children}
    </span>
  );
}
