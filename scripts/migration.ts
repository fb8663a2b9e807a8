// `npm run migration -- NAME` writes a migration for what the schema has gained.
// With --check it writes nothing, and fails when migrations and schema disagree.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as glue from '@prisma/schema-engine-wasm/schema_engine_bg';

const FOLDER = 'prisma/migrations';

// The WebAssembly engine needs no download, unlike the binary that `prisma migrate` uses.
async function startEngine(datamodels: [string, string][]) {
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
  return glue.SchemaEngine.new({ datamodels }, () => {}, bindMigrationAwareSqlAdapterFactory(adapter));
}

const files = readdirSync('prisma')
  .filter((name) => name.endsWith('.prisma'))
  .map((path) => ({ path, content: readFileSync(`prisma/${path}`, 'utf8') }));
const migrationDirectories = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    path: name,
    migrationFile: {
      path: 'migration.sql',
      content: { tag: 'ok' as const, value: readFileSync(`${FOLDER}/${name}/migration.sql`, 'utf8') },
    },
  }));

const engine = await startEngine(files.map(({ path, content }) => [path, content]));
const { exitCode, stdout } = await engine.diff({
  from: {
    tag: 'migrations',
    baseDir: FOLDER,
    lockfile: { path: 'migration_lock.toml', content: readFileSync(`${FOLDER}/migration_lock.toml`, 'utf8') },
    shadowDbInitScript: '',
    migrationDirectories,
  },
  to: { tag: 'schemaDatamodel', files },
  script: true,
  exitCode: true,
  filters: { externalTables: [], externalEnums: [] },
});

const [argument = '--check'] = process.argv.slice(2);
if (exitCode === 0) {
  console.log('Migrations and schema agree.');
} else if (argument === '--check') {
  console.error(`Migrations and schema disagree. Run "npm run migration -- NAME" to add:\n\n${stdout}`);
  process.exitCode = 1;
} else {
  const folder = `${FOLDER}/${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}_${argument}`;
  mkdirSync(folder);
  // The engine assigns ids, so SQLite's own counter would only cost a write.
  writeFileSync(`${folder}/migration.sql`, (stdout ?? '').replaceAll(' AUTOINCREMENT', ''));
  console.log(`Wrote ${folder}/migration.sql`);
}
