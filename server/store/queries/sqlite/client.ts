import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { PrismaClient } from '../../generated/sqlite/client.ts';

export const readOnlyClient = (databaseFile: string) =>
  new PrismaClient({ adapter: new PrismaBetterSqlite3({ url: `file:${databaseFile}`, readonly: true }) });
