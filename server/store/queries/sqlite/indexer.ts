import { activityBetween } from '../activity.ts';
import { withTexts } from '../event-texts.ts';
import { scanEvents } from '../events.ts';
import { searchableText } from '../search.ts';
import { readOnlyClient } from './client.ts';
import { type Entry, IndexFile, isDamage } from './index-file.ts';

const BATCH_EVENTS = 900;
const BATCH_TEXT_LENGTH = 4 << 20;

/** The only writer of the index file. */
export function openIndexer(databaseFile: string) {
  const db = readOnlyClient(databaseFile);
  let file: IndexFile | undefined;

  async function addBatch() {
    file ??= new IndexFile(databaseFile);
    const { upTo, startedAt } = file.state();
    const events = await scanEvents(db, {}, { after: upTo, before: 2 ** 31 - 1, order: 'asc', limit: BATCH_EVENTS });
    // Deleting from a full-text index leaves the words in the file. Only building it anew is sure to remove them.
    if (events.some(({ kind, id }) => kind === 'store.pruned' && id > startedAt)) return 'unusable';

    const entries: Entry[] = [];
    let length = 0;
    for await (const row of withTexts(db, events)) {
      entries.push({ event: row.event, text: searchableText(row) });
      length += row.text.length;
      if (length > BATCH_TEXT_LENGTH) break;
    }
    file.add(entries, await activityBetween(db, upTo, entries.at(-1)?.event.id ?? upTo));
    return 'added';
  }

  return {
    /** Indexes the next few events. Calls must not overlap. */
    advance: () => addBatch().catch((error) => (isDamage(error) ? 'unusable' : Promise.reject(error))),
    async close() {
      file?.close();
      await db.$disconnect();
    },
  };
}

export type Indexer = ReturnType<typeof openIndexer>;
