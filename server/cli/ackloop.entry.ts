#!/usr/bin/env node
// The hook runs on every turn of an agent, so it skips loading the other commands.
const args = process.argv.slice(2);
const ranHook =
  args[0] === 'hook' && (await (await import('./commands/connect/hook.ts')).runHookDirectly(args.slice(1)));
if (!ranHook) await import('./main.ts');

export {};
