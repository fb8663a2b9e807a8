import { type Sql, sqltag as sql } from '@prisma/client/runtime/client';
import { lastEventId, scanEvents } from '../events.ts';
import type { Db, Dialect } from '../source.ts';
import { searchEvents } from './search-events.ts';
import { SearchIndex } from './search-index.ts';

/** A regular expression, since in some locales `lower` and ILIKE know the case of ASCII letters only. */
function contains(column: Sql, text: string): Sql {
  const literal = text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return sql`(${column}) ~ ${literal.replace(/\p{Cased}/gu, (it) => `[${it}${it.toLowerCase()}${it.toUpperCase()}]`)}`;
}

export function postgresDialect(db: Db): Dialect {
  const index = new SearchIndex(db);
  return {
    contains,
    async findEvents(filter, range) {
      if (filter.search) return index.catchUp().then(() => searchEvents(db, filter, range));
      void index.follow();
      return scanEvents(db, filter, range);
    },
    async savedActivity(since) {
      const lastId = await lastEventId(db);
      const first = await db.event.aggregate({ where: { at: { gte: since } }, _min: { id: true } });
      return { upTo: first._min.id === null ? lastId : first._min.id - 1, minutes: [] };
    },
    indexedTo: () => index.indexedTo(),
    async updateIndex() {
      if ((await index.indexedTo()) > 0) await index.catchUp();
    },
  };
}
