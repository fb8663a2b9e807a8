import { parseAsStringLiteral } from 'nuqs';

export const keysOf = <Key extends string>(record: Record<Key, unknown>) => Object.keys(record) as Key[];

/** A URL parameter that takes one of a table's keys. */
export const parseAsKeyOf = <Key extends string>(record: Record<Key, unknown>) => parseAsStringLiteral(keysOf(record));
