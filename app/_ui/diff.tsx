import parseDiff from 'parse-diff';
import { useMemo } from 'react';
import { formatCount } from '../_lib/format.ts';
import { Disclosure } from './layout.tsx';
import { Scroller } from './output.tsx';

/** Past these, a file starts folded. */
const OPEN_FILES = 8;
const OPEN_LINES = 300;
const ROW_STYLES = { add: 'bg-good/10', del: 'bg-bad/10', normal: '' };

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="whitespace-nowrap font-mono text-xs">
      <span className="text-good">+{formatCount(added)}</span> <span className="text-bad">−{formatCount(removed)}</span>
    </span>
  );
}

function Hunk({ content, changes }: parseDiff.Chunk) {
  return (
    <tbody>
      <tr>
        <td colSpan={3} className="break-all bg-info/5 px-3 py-0.5 text-muted">
          {content}
        </td>
      </tr>
      {changes.map((change, index) => {
        const [before, after] =
          change.type === 'normal'
            ? [change.ln1, change.ln2]
            : change.type === 'del'
              ? [change.ln]
              : [undefined, change.ln];
        return (
          <tr key={index} className={`align-top ${ROW_STYLES[change.type]}`}>
            <td className="w-9 select-none ps-2 text-end text-muted">{before}</td>
            <td className="w-9 select-none ps-2 text-end text-muted">{after}</td>
            <td className="wrap-anywhere whitespace-pre-wrap px-3">{change.content}</td>
          </tr>
        );
      })}
    </tbody>
  );
}

function nameOf({ from, to, deleted, new: isNew }: parseDiff.File) {
  if (deleted) return `${from} (deleted)`;
  if (isNew) return `${to} (new)`;
  return from === to ? to : `${from} → ${to}`;
}

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parseDiff(patch), [patch]);
  return files.map((file, index) => (
    <div key={nameOf(file)} className="overflow-clip rounded-md border">
      <Disclosure
        defaultOpen={index < OPEN_FILES && file.additions + file.deletions < OPEN_LINES}
        className="bg-sunken px-2.5"
        summary={
          <>
            <span className="min-w-0 grow break-all font-mono text-xs">{nameOf(file)}</span>
            <LineCounts added={file.additions} removed={file.deletions} />
          </>
        }
      >
        {file.chunks.length === 0 ? (
          <p className="border-t px-3 py-2 text-muted">No lines to show.</p>
        ) : (
          <Scroller className="border-t">
            <table className="w-full font-mono text-xs leading-5">
              {file.chunks.map((chunk) => (
                <Hunk key={chunk.content} {...chunk} />
              ))}
            </table>
          </Scroller>
        )}
      </Disclosure>
    </div>
  ));
}
