import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addEvents, loopWith } from '../../../testing/scripted-loop.ts';
import { testServer } from '../../../testing/test-server.ts';
import { indexPath } from './index-file.ts';

const hits = async (t, search) => (await t.operator.trpc.audit.query({ search })).lines.length;

/** All that the index keeps on disk, its write-ahead log included. */
const indexBytes = (t) =>
  readdirSync(t.dataDir)
    .filter((name) => name.includes('.index') && !name.endsWith('-shm'))
    .map((name) => readFileSync(join(t.dataDir, name), 'latin1'))
    .join('');

describe('the index file', () => {
  test('is filled in the background once anything reads the log', async () => {
    const t = await testServer();
    await loopWith(await t.agent('ann'), 'zeppelin');
    expect(indexBytes(t)).toBe('');
    await t.operator.trpc.overview.query();
    await expect.poll(() => indexBytes(t)).toContain('eppelin');
  });

  test('is searched across its parts, in either order', async () => {
    const t = await testServer();
    await addEvents(t, 65_540, (index) => ({ reason: index < 2 || index > 65_533 ? 'needle' : null }));
    const ids = async (page) =>
      (await t.operator.trpc.audit.query({ search: 'needle', ...page })).lines.map(({ id }) => id);
    expect(await ids({ order: 'asc', limit: 5 })).toEqual([1, 2, 65_535, 65_536, 65_537]);
    expect(await ids({ before: 65_537 })).toEqual([65_536, 65_535, 2, 1]);
  });

  test('is needed by nothing but search, which works again once the file can be made', async () => {
    const t = await testServer();
    const { trpc } = t.operator;
    const path = indexPath(t.server.settings.databaseFile);
    mkdirSync(path);
    const loopId = await loopWith(await t.agent('ann'), 'zeppelin');
    expect((await trpc.audit.query({ loopId })).lines).toHaveLength(2);
    expect((await trpc.charts.query({ range: 'day' })).total.iterations).toBe(1);
    await expect(hits(t, 'zeppelin')).rejects.toThrow('The search index cannot be updated (');

    rmSync(path, { recursive: true });
    expect(await hits(t, 'zeppelin')).toBe(1);
  });

  test('loses pruned text', async () => {
    const t = await testServer();
    const ann = await t.agent('ann');
    const loopId = await loopWith(ann, 'zeppelin');
    await loopWith(ann, 'kept');
    expect(await hits(t, 'zeppelin')).toBe(1);
    expect(indexBytes(t)).toContain('eppelin');

    await t.server.engine.dispatch({ role: 'operator', name: 'operator', via: 'cli' }, (tx) => {
      tx.update('Topic', tx.get('Topic', loopId), { text: '' });
      tx.record('store.pruned', { loopId });
    });
    await t.server.queries.updateIndex();
    expect(indexBytes(t)).not.toContain('eppelin');
    expect([await hits(t, 'zeppelin'), await hits(t, 'kept')]).toEqual([0, 1]);
  });

  test.each([0, 50])('is not trusted after a restore, with %i events written since', async (since) => {
    const t = await testServer();
    const { databaseFile } = t.server.settings;
    await addEvents(t, 3, () => ({ reason: 'before' }));
    await t.stop();
    copyFileSync(databaseFile, `${databaseFile}.backup`);
    await t.restart();
    await addEvents(t, 9, () => ({ reason: 'undone' }));
    expect(await hits(t, 'undone')).toBe(9);

    await t.stop();
    copyFileSync(`${databaseFile}.backup`, databaseFile);
    await t.restart({ downtimeMs: 1000 });
    await addEvents(t, since, () => ({ reason: 'since' }));
    expect([await hits(t, 'before'), await hits(t, 'undone'), await hits(t, 'since')]).toEqual([3, 0, since]);
  });

  test.each([
    ['its header', 0],
    ['all but its first pages', 8192],
  ])('is built anew when %s is overwritten', async (_, from) => {
    const t = await testServer();
    await addEvents(t, 3, () => ({ reason: 'findable' }));
    await hits(t, 'findable');
    await t.stop();
    const path = indexPath(t.server.settings.databaseFile);
    writeFileSync(path, readFileSync(path).fill('damage', from));
    await t.restart();
    expect(await hits(t, 'findable')).toBe(3);
  });
});
