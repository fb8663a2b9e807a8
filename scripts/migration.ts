// `npm run migration -- NAME` writes a migration for each database, for what the schema has gained.
// With --check it writes nothing, and fails when migrations and schema disagree.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as glue from '@prisma/schema-engine-wasm/schema_engine_bg';
import { postgresSchema, sqliteSchema } from '../prisma/postgres/schema.ts';
import { missingMigrations } from '../server/store/migrations.ts';

type Schema = Parameters<glue.SchemaEngine['diff']>[0]['from'];

const SQLITE = 'prisma/migrations';
const POSTGRES = 'prisma/postgres/migrations';
/** The schema that PostgreSQL's migrations lead to. Replaying them instead would need a server. */
const SNAPSHOT = `${POSTGRES}/snapshot.txt`;
const LOCK_FILE = 'migration_lock.toml';
const META_ROW = '-- The one Meta row\nINSERT INTO "Meta" VALUES (1, 0, 0, 0, 0, 0, 0, 0);\n';

// The WebAssembly engine needs no download, unlike the binary that `prisma migrate` uses.
async function startEngine() {
  const wasm = readFileSync(new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm')));
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': glue });
  glue.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  const adapter = new PrismaBetterSqlite3({ url: ':memory:' });
  const connectToShadowDb = adapter.connectToShadowDb.bind(adapter);
  adapter.connectToShadowDb = async () => {
    const shadow = await connectToShadowDb();
    // The engine sends a whole migration as one statement, which better-sqlite3 refuses.
    shadow.executeRaw = ({ sql }) => shadow.executeScript(sql).then(() => 0);
    return shadow;
  };
  return glue.SchemaEngine.new(
    { datamodels: [['schema.prisma', sqliteSchema()]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
}

const written = (content: string): Schema => ({ tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content }] });

const replayed = (folder: string): Schema => ({
  tag: 'migrations',
  baseDir: folder,
  lockfile: { path: LOCK_FILE, content: readFileSync(`${folder}/${LOCK_FILE}`, 'utf8') },
  shadowDbInitScript: '',
  migrationDirectories: missingMigrations(folder, []).map(({ name, sql }) => ({
    path: name,
    migrationFile: { path: 'migration.sql', content: { tag: 'ok', value: sql } },
  })),
});

const databases = [
  { provider: 'sqlite', folder: SQLITE, migrated: () => replayed(SQLITE), schema: sqliteSchema() },
  {
    provider: 'postgresql',
    folder: POSTGRES,
    migrated: () => written(readFileSync(SNAPSHOT, 'utf8')),
    schema: postgresSchema(),
  },
];

const [argument = '--check'] = process.argv.slice(2);
const name = `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}_${argument}`;
const engine = await startEngine();

for (const { provider, folder, migrated, schema } of databases) {
  const isFirst = !existsSync(folder);
  const { exitCode, stdout } = await engine.diff({
    from: isFirst ? { tag: 'empty' } : migrated(),
    to: written(schema),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  if (exitCode === 0) {
    console.log(`${folder} agrees with the schema.`);
  } else if (argument === '--check') {
    console.error(`${folder} and the schema disagree. Run "npm run migration -- NAME" to add:\n\n${stdout}`);
    process.exitCode = 1;
  } else {
    // The engine assigns ids, so SQLite's own counter would only cost a write.
    const sql = (stdout ?? '').replaceAll(' AUTOINCREMENT', '');
    mkdirSync(`${folder}/${name}`, { recursive: true });
    writeFileSync(`${folder}/${name}/migration.sql`, isFirst ? sql + META_ROW : sql);
    writeFileSync(`${folder}/${LOCK_FILE}`, `provider = "${provider}"\n`);
    if (folder === POSTGRES) writeFileSync(SNAPSHOT, schema);
    console.log(`Wrote ${folder}/${name}/migration.sql`);
  }
}
