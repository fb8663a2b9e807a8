import type { ComponentProps } from 'react';
import { toast } from 'sonner';
import { FormDialog } from './dialog.tsx';
import { Field, Input } from './field.tsx';

type Props = Omit<ComponentProps<typeof FormDialog>, 'onSubmit'> & {
  /** Carries out the order, and resolves to what to tell the operator. */
  onConfirm(reason: string | undefined): Promise<string>;
};

/** Confirms an order that cannot be taken back. */
export function ReasonDialog({ onConfirm, children, ...dialog }: Props) {
  return (
    <FormDialog {...dialog} onSubmit={async (values) => toast.success(await onConfirm(values.text('reason')))}>
      {children}
      <Field label="Reason" hint="Optional. It is kept in the audit log.">
        <Input name="reason" dir="auto" maxLength={2000} />
      </Field>
    </FormDialog>
  );
}

/** What a dialog acts on. It is never cut, since nobody should approve words that they could not see. */
export function Subject({ children }: { children: string }) {
  return <p className="user-text rounded-md border bg-sunken px-3 py-2">{children}</p>;
}
