export type { Queries } from './registry.ts';
export { openSqliteQueries } from './sqlite/open.ts';
