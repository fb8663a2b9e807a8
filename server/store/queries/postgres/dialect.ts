import { join, raw, type Sql, sqltag as sql } from '@prisma/client/runtime/client';
import type { Event } from '../../../core/model.ts';
import { withTexts } from '../event-texts.ts';
import { type EventFilter, type EventRange, lastEventId, scanEvents } from '../events.ts';
import { parseSearch, searchableText } from '../search.ts';
import type { Db, Dialect } from '../source.ts';
import { SearchIndex } from './search-index.ts';
import { hasTerms, queryOf } from './words.ts';

const MAX_CANDIDATES = 300;

/** Folds only the letters that are sought, since `lower` knows just ASCII in some locales. */
function contains(column: Sql, text: string): Sql {
  const sought = text.toLowerCase();
  const letters = [...new Set(sought)].filter((letter) => [...letter.toUpperCase()].length === 1).join('');
  return sql`(strpos(translate(${column}, ${letters.toUpperCase()}, ${letters}), ${sought}) > 0)`;
}

function candidates(db: Db, query: string, filter: EventFilter, { after, before, order }: EventRange) {
  const { loopId, requestId, agent, actor, kinds, from, to } = filter;
  const conditions = [
    ...Object.entries({ loopId, requestId, agent, actor }).map(
      ([column, value]) => value !== undefined && sql`${raw(`"${column}"`)} = ${value}`,
    ),
    kinds && sql`kind = ANY (${kinds})`,
    from !== undefined && sql`at >= ${from}`,
    to !== undefined && sql`at < ${to}`,
    sql`id > ${after} AND id < ${before} AND words @@ ${query}::tsquery`,
  ];
  return db.$queryRaw<Event[]>`
    SELECT e.* FROM "EventWords" JOIN "Event" e USING (id) WHERE ${join(conditions.filter(Boolean), ' AND ')}
    ORDER BY id ${raw(order)} LIMIT ${MAX_CANDIDATES}`;
}

async function search(db: Db, filter: EventFilter, whole: EventRange): Promise<Event[]> {
  const terms = parseSearch(filter.search ?? '');
  const query = queryOf(terms);
  const found: Event[] = [];
  for (let range = whole; query; ) {
    const events = await candidates(db, query, filter, range);
    for await (const row of withTexts(db, events)) {
      if (hasTerms(searchableText(row), terms) && found.push(row.event) === range.limit) return found;
    }
    const last = events[MAX_CANDIDATES - 1]?.id;
    if (last === undefined) break;
    range = range.order === 'asc' ? { ...range, after: last } : { ...range, before: last };
  }
  return found;
}

export function postgresDialect(db: Db): Dialect {
  const index = new SearchIndex(db);
  return {
    contains,
    async findEvents(filter, range) {
      if (filter.search) return index.catchUp().then(() => search(db, filter, range));
      void index.follow();
      return scanEvents(db, filter, range);
    },
    async savedActivity(since) {
      const lastId = await lastEventId(db);
      const first = await db.event.aggregate({ where: { at: { gte: since } }, _min: { id: true } });
      return { upTo: first._min.id === null ? lastId : first._min.id - 1, minutes: [] };
    },
    async updateIndex() {
      if ((await index.indexedTo()) > 0) await index.catchUp();
    },
  };
}
