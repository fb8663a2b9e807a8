import type { LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactElement } from 'react';
import { Button, type ButtonProps } from './button.tsx';

/** Something that the operator can do, from a button, a menu, the command palette or a key. */
export interface Action {
  label: string;
  icon: LucideIcon;
  run(): void;
  disabled?: boolean;
  /** One key, or a sequence such as `g>l`. */
  keys?: string;
}

export const popup = 'z-30 min-w-44 animate-enter rounded-lg border bg-surface p-1 shadow-lg outline-none';
export const menuItem =
  'flex h-11 cursor-pointer select-none items-center gap-2 rounded-md px-2 outline-none md:h-8 [&>svg]:size-3.5 [&>svg]:shrink-0 [&>svg]:text-muted';

export function Menu({ actions, children }: { actions: Action[]; children: ReactElement }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className={popup}>
          {actions.map(({ label, icon: Icon, run, disabled }) => (
            <DropdownMenu.Item
              key={label}
              disabled={disabled}
              onSelect={run}
              className={`${menuItem} data-disabled:cursor-default data-highlighted:bg-hover data-disabled:opacity-45`}
            >
              <Icon />
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function ActionButton({
  action: { label, icon: Icon, run, disabled },
  ...props
}: ButtonProps & { action: Action }) {
  return (
    // By the second click of a double click, another button may have taken its place.
    <Button disabled={disabled} onClick={({ detail }) => detail < 2 && run()} {...props}>
      <Icon />
      {label}
    </Button>
  );
}
