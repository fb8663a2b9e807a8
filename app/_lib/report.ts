import { toast } from 'sonner';

/** For an order that has no form to show a refusal in. */
export function report(order: Promise<unknown>, success: string) {
  order.then(
    () => toast.success(success),
    (error: Error) => toast.error(error.message),
  );
}
