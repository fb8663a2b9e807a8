import { Copy } from 'lucide-react';
import { toast } from 'sonner';
import { IconButton } from './button.tsx';

export async function copyText(text: string) {
  try {
    await navigator.clipboard.writeText(text);
    toast.success('Copied');
  } catch {
    toast.error('The browser allows copying only on localhost or HTTPS. Select the text and copy it by hand.');
  }
}

export function CopyId({ id }: { id: string }) {
  return (
    <button
      type="button"
      aria-label={`Copy ${id}`}
      className="inline-flex min-h-6 items-center gap-1.5 font-mono text-muted text-xs hover:text-ink"
      onClick={() => copyText(id)}
    >
      {id}
      <Copy className="size-3 shrink-0" />
    </button>
  );
}

export function CopyBlock({ label, text }: { label: string; text: string }) {
  return (
    <div className="flex items-start rounded-md border bg-sunken text-start">
      <pre className="wrap-anywhere min-w-0 grow self-center whitespace-pre-wrap px-3 py-2 font-mono text-xs leading-5">
        {text}
      </pre>
      <IconButton icon={Copy} label={`Copy ${label}`} className="md:m-1" onClick={() => copyText(text)} />
    </div>
  );
}
