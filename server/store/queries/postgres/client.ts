import { PrismaPg } from '@prisma/adapter-pg';
import { ColumnTypeEnum, type SqlQuery } from '@prisma/driver-adapter-utils';
import { PrismaClient } from '../../generated/postgres/client.ts';
import { clientConfig, setUpSession } from '../../postgres/connect.ts';
import { escapeText, unescapeJson, unescapeText } from '../../postgres/escape.ts';
import type { Db } from '../source.ts';

const POOL_SIZE = 5;
const ANSWER_TIMEOUT_MS = 60_000;

const escaped = (query: SqlQuery): SqlQuery => ({
  ...query,
  args: query.args.map((arg) => (typeof arg === 'string' ? escapeText(arg) : arg)),
});

/** Escapes and unescapes text as the commit does, so that no query needs to know of it. */
class EscapingAdapter extends PrismaPg {
  override async connect() {
    const adapter = await super.connect();
    const queryRaw = adapter.queryRaw.bind(adapter);
    adapter.queryRaw = async (query) => {
      const result = await queryRaw(escaped(query));
      const restore = (value: unknown, column: number) => {
        if (typeof value !== 'string') return value;
        return result.columnTypes[column] === ColumnTypeEnum.Json ? unescapeJson(value) : unescapeText(value);
      };
      return { ...result, rows: result.rows.map((row) => row.map(restore)) };
    };
    return adapter;
  }
}

export function postgresClient(url: string): Db {
  const pool = { ...clientConfig(url), max: POOL_SIZE, query_timeout: ANSWER_TIMEOUT_MS, onConnect: setUpSession };
  return new PrismaClient({ adapter: new EscapingAdapter(pool) }) as unknown as Db;
}
