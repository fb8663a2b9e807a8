import { Square, SquareCheck } from 'lucide-react';
import { Component, memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import rehypeHighlight from 'rehype-highlight';
import remarkGfm from 'remark-gfm';
import { Output } from './output.tsx';

/** Parsing takes more than linear time on some input, so longer texts are shown as they are. */
const LONGEST_PARSED = 20_000;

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

/** Markdown that is nested too deep overflows the parser's stack. */
class PlainOnError extends Component<{ text: string; children: ReactNode }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  override render = () => (this.state.failed ? <Output text={this.props.text} /> : this.props.children);
}

/** Raw HTML stays text, and nothing is fetched. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  if (text.length > LONGEST_PARSED) return <Output text={text} />;
  return (
    <PlainOnError text={text}>
      <div className="markdown">
        <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[rehypeHighlight]} components={components}>
          {text}
        </ReactMarkdown>
      </div>
    </PlainOnError>
  );
});
