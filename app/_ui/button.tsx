import { cva, type VariantProps } from 'class-variance-authority';
import type { LucideIcon } from 'lucide-react';
import { Slot, Tooltip } from 'radix-ui';
import type { ComponentProps } from 'react';
import { cn } from '../_lib/cn.ts';

const button = cva(
  'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap disabled:opacity-45 [&_svg]:size-3.5 [&_svg]:shrink-0',
  {
    variants: {
      variant: {
        default: 'border-edge bg-surface shadow-xs not-disabled:hover:bg-hover',
        primary: 'border-transparent bg-brand text-on-brand shadow-xs not-disabled:hover:brightness-90',
        danger: 'border-transparent bg-destructive text-on-brand shadow-xs not-disabled:hover:brightness-90',
        ghost: 'border-transparent text-muted not-disabled:hover:bg-hover not-disabled:hover:text-ink',
      },
      size: { default: 'h-11 px-3 md:h-8', small: 'h-11 px-3 md:h-7 md:px-2.5', icon: 'size-11 md:size-7' },
    },
    defaultVariants: { variant: 'default', size: 'default' },
  },
);

export type ButtonProps = ComponentProps<'button'> & VariantProps<typeof button> & { asChild?: boolean };

export function Button({ variant, size, asChild, className, ...props }: ButtonProps) {
  const classes = cn(button({ variant, size }), className);
  return asChild ? (
    <Slot.Root className={classes} {...props} />
  ) : (
    <button type="button" className={classes} {...props} />
  );
}

export function IconButton({ icon: Icon, label, ...props }: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild>
        <Button variant="ghost" size="icon" aria-label={label} {...props}>
          <Icon />
        </Button>
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content sideOffset={4} className="z-50 rounded bg-ink px-2 py-1 text-canvas text-xs">
          {label}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function Kbd({ children }: { children: string }) {
  return (
    <kbd className="inline-flex h-5 min-w-5 items-center justify-center rounded border bg-surface px-1 font-sans text-[11px] text-muted">
      {children}
    </kbd>
  );
}
