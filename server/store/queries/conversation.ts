import type { Iteration, Reply } from '../../core/model.ts';
import { promptText } from '../../core/prompt-text.ts';
import { isoTime } from '../../core/views.ts';
import { pieceOf } from './piece.ts';
import { asModel, type Db, type Source } from './source.ts';

/** Replies can be 1 MiB each, so they are read a few iterations at a time. */
const READ_AT_ONCE = 10;
const HISTORY_PAGE_LENGTH = 2 << 20;
const SHOWN_LENGTH = 16_384;
const TREND_POINTS = 200;

type Exchange = Iteration & { readonly replies: readonly Reply[] };

/** The iterations numbered `first` to `last`, with their replies. */
async function* exchanges(db: Db, loopId: string, first: number, last: number): AsyncGenerator<Exchange> {
  for (let from = first; from <= last; from += READ_AT_ONCE) {
    const rows = await db.iteration.findMany({
      where: { loopId, number: { gte: from, lte: Math.min(from + READ_AT_ONCE - 1, last) } },
      include: { replies: { orderBy: { id: 'asc' } } },
      orderBy: { number: 'asc' },
    });
    yield* asModel<Exchange>(rows);
  }
}

const factsOf = (iteration: Iteration) => ({
  iteration: iteration.number,
  outcome: iteration.outcome,
  writer: iteration.writer,
  issuedAt: isoTime(iteration.issuedAt),
  deliveredAt: isoTime(iteration.deliveredAt),
  closedAt: isoTime(iteration.closedAt),
  closedBy: iteration.closedBy,
  progress: iteration.progress,
  checkResult: iteration.checkResult,
  costUsd: iteration.costUsd,
});

const replyOf = ({ id, text, by, via, at, late, done }: Reply) => ({ id, text, by, via, at: isoTime(at), late, done });

/** A body's first line is the end of the quote before it. */
const ownWords = ({ body, appendix }: Iteration) => `${body.replace(/^.*\n+/, '')}${appendix}`;

/** `length` is that of the whole text, so it was cut if `text` is shorter. */
const cut = (text: string) => ({ text: pieceOf(text, 0, SHOWN_LENGTH), length: text.length });

export function conversationQueries({ db }: Source) {
  const newestNumber = async (loopId: string) =>
    (await db.loop.findUnique({ where: { id: loopId }, select: { iteration: true } }))?.iteration ?? 0;

  const topicText = async (loopId: string) => (await db.topic.findUnique({ where: { id: loopId } }))?.text ?? '';

  const replyText = async (replyId: number) =>
    (await db.reply.findUnique({ where: { id: replyId }, select: { text: true } }))?.text;

  const wholePrompt = async (iteration: Iteration, topic: string) =>
    promptText(iteration, topic, iteration.quoteId === null ? undefined : await replyText(iteration.quoteId));

  return {
    replyText,

    async promptText(loopId: string, number: number) {
      const row = await db.iteration.findUnique({ where: { loopId_number: { loopId, number } } });
      return row ? wholePrompt(row as Iteration, await topicText(loopId)) : undefined;
    },

    /** Whole texts, oldest first. A page that grows too long ends early; `next` is the `after` that goes on. */
    async loopHistory({ loopId, after = 0, limit }: { loopId: string; after?: number; limit: number }) {
      const [newest, topic] = await Promise.all([newestNumber(loopId), topicText(loopId)]);
      const iterations = [];
      let length = 0;
      for await (const exchange of exchanges(db, loopId, after + 1, Math.min(after + limit, newest))) {
        const prompt = await wholePrompt(exchange, topic);
        length += exchange.replies.reduce((sum, reply) => sum + reply.text.length, prompt.length);
        if (length > HISTORY_PAGE_LENGTH && iterations.length > 0) break;
        iterations.push({ ...factsOf(exchange), prompt, replies: exchange.replies.map(replyOf) });
      }
      const last = after + iterations.length;
      return { iterations, next: last < newest ? last : null };
    },

    /** Oldest first: the page that follows `after`, else the one that precedes `before`, else the newest. */
    async conversation(page: { loopId: string; after?: number; before?: number; limit: number }) {
      const { loopId, after, before = Infinity, limit } = page;
      const newest = await newestNumber(loopId);
      const last = Math.min(newest, before - 1, (after ?? Infinity) + limit);
      const first = (after ?? Math.max(0, last - limit)) + 1;
      const iterations = [];
      for await (const exchange of exchanges(db, loopId, first, last)) {
        iterations.push({
          ...factsOf(exchange),
          /** The prompt without the topic and the quoted reply, which the conversation shows in their own places. */
          body: cut(ownWords(exchange)),
          replies: exchange.replies.map((reply) => ({ ...replyOf(reply), ...cut(reply.text) })),
        });
      }
      return { iterations, before: first > 1 ? first : null, after: last < newest ? last : null };
    },

    /** A long loop is sampled: every `step`th iteration, counted back from the newest. */
    async trends(loopId: string) {
      const newest = await newestNumber(loopId);
      const step = Math.ceil(newest / TREND_POINTS) || 1;
      const numbers = Array.from({ length: Math.ceil(newest / step) }, (_, index) => newest - index * step);
      const rows = await db.iteration.findMany({
        where: { loopId, number: { in: numbers } },
        omit: { body: true, appendix: true },
        orderBy: { number: 'asc' },
      });
      const scored = await db.attempt.findMany({
        where: { loopId, iteration: { in: numbers }, consensus: { not: null } },
        select: { iteration: true, consensus: true },
      });
      const points = asModel<Iteration>(rows).map((row) => ({
        iteration: row.number,
        outcome: row.outcome,
        durationMs: row.closedAt === null ? null : row.closedAt - (row.deliveredAt ?? row.issuedAt),
        checkPassed: row.checkResult?.passed ?? null,
        score: scored.find(({ iteration }) => iteration === row.number)?.consensus ?? null,
        costUsd: row.costUsd,
      }));
      return { step, points };
    },
  };
}
