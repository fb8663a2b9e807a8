import { join } from 'node:path';

// This file lies one folder below the root both as source and once bundled into dist/.
export const packageRoot = join(import.meta.dirname, '..');

/** The built form of server/…/NAME.entry.ts. */
export const builtEntry = (name: string): string => join(packageRoot, 'dist', `${name}.js`);
