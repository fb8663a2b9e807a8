import type { Loop } from '../model.ts';

/** What ends a re-spawn loop's prompt, in 1,000 bytes at most. */
export function respawnPromptSections(_loop: Loop): string {
  return '\n\n## How to answer\nDo the work, then print a summary of it and exit.';
}
