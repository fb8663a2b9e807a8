import { Square, SquareCheck } from 'lucide-react';
import { lazy, memo, type ReactNode, Suspense, useDeferredValue } from 'react';
import ReactMarkdown, { type Components, type Options } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Output } from './output.tsx';

const QUICK_TO_PARSE = 2000;
const NESTED_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){20}/m;

/** The parser takes quadratic time over inline marks, and overflows its stack on deep nesting. */
const isFitToParse = (text: string) =>
  text.length <= 20_000 && (text.match(/[*_~[]/g)?.length ?? 0) <= 1000 && !NESTED_DEEP.test(text);

function ExternalLink({ href, children }: { href?: string; children?: ReactNode }) {
  // A relative link is a path in the agent's project, and would lead into this server.
  if (!href || !/^(https?|mailto):/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const components: Components = {
  a: ExternalLink,
  // Fetching an image would tell its host that the reply was read, along with whatever its URL carries.
  img: ({ src, alt }) => <ExternalLink href={String(src)}>Image: {alt || String(src)}</ExternalLink>,
  input: ({ checked }) => {
    const Icon = checked ? SquareCheck : Square;
    return <Icon role="img" aria-label={checked ? 'Done' : 'To do'} className="inline size-3.5 text-muted" />;
  },
};

const Parsed = (props: Options) => <ReactMarkdown remarkPlugins={[remarkGfm]} components={components} {...props} />;

// The highlighter is as large as the parser, and sets up all its languages on every use.
const Highlighted = lazy(() =>
  import('rehype-highlight').then(
    ({ default: highlight }) => ({ default: (props: Options) => <Parsed rehypePlugins={[highlight]} {...props} /> }),
    // With the server away or upgraded, code is still shown, without colours.
    () => ({ default: Parsed }),
  ),
);

/** Raw HTML stays text, and nothing is fetched. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  // A long text is first shown as it is, so that the page need not wait for the parser.
  const isParsed = useDeferredValue(true, text.length < QUICK_TO_PARSE);
  if (!isFitToParse(text)) return <Output text={text} />;
  if (!isParsed) return <p className="user-text">{text}</p>;
  const plain = <Parsed>{text}</Parsed>;
  return (
    <div className="markdown">
      {/```|~~~/.test(text) ? (
        <Suspense fallback={plain}>
          <Highlighted>{text}</Highlighted>
        </Suspense>
      ) : (
        plain
      )}
    </div>
  );
});
