import { mkdirSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { postgresSchema } from '../prisma/postgres/schema.ts';

const FOLDER = 'server/store/generated';
const run = execa({ stdio: 'inherit', preferLocal: true });

mkdirSync(FOLDER, { recursive: true });
writeFileSync(`${FOLDER}/postgres.prisma`, postgresSchema());
await Promise.all([run`prisma generate`, run`prisma generate --schema ${FOLDER}/postgres.prisma`]);
