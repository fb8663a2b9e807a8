export function Logo() {
  return (
    <span className="flex items-center gap-2 font-semibold text-[15px] tracking-tight">
      <span className="size-5.5 bg-[url(/icon.svg)] bg-cover" />
      Ackloop
    </span>
  );
}
