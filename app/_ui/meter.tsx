/** A bar for a share from 0 to 1. It only illustrates: the figures must stand beside it. */
export function Meter({ share }: { share: number }) {
  return (
    <span className="h-1.5 w-24 shrink-0 overflow-clip rounded-full bg-hover">
      <span className="block h-full bg-info" style={{ width: `${100 * share}%` }} />
    </span>
  );
}
