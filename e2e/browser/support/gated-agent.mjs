// A scripted agent. It prints a line, waits for the file that its argument names, and corrects answer.txt.
import { existsSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

if ((await text(process.stdin)).includes('ACKLOOP: SCORE')) {
  console.log('It is correct.\nACKLOOP: SCORE 0.95');
} else {
  console.log('Looking at the answer');
  while (!existsSync(process.argv[2])) await sleep(50);
  writeFileSync('answer.txt', 'right\n');
  console.log('ACKLOOP: DONE');
}
