import { Tabs as Radix, ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  options: Partial<Record<NoInfer<T>, ReactNode>>;
  onChange(value: NoInfer<T>): void;
}

export function Tabs<T extends string>({
  label,
  value,
  options,
  onChange,
  children,
}: ChoiceProps<T> & { children: ReactNode }) {
  return (
    <Radix.Root value={value} onValueChange={(next) => onChange(next as T)} className="min-w-0">
      <Radix.List
        aria-label={label}
        className="flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)] [scrollbar-width:none]"
      >
        {Object.entries<ReactNode>(options).map(([option, content]) => (
          <Radix.Trigger
            key={option}
            value={option}
            className="flex h-11 shrink-0 items-center gap-1.5 border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink md:h-9 [&>svg]:size-3.5"
          >
            {content}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} tabIndex={-1} className="grid grid-cols-1 gap-3 pt-4 outline-none">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}

export function Segmented<T extends string>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
      className="flex rounded-md border bg-sunken p-0.5"
    >
      {Object.entries<ReactNode>(options).map(([option, content]) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="h-9 grow whitespace-nowrap rounded border border-transparent px-2.5 font-medium text-muted hover:text-ink aria-checked:border-line aria-checked:bg-surface aria-checked:text-ink aria-checked:shadow-xs md:h-6.5"
        >
          {content}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
