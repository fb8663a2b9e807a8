// Run as a script, it installs a browser for the tests when the machine has none.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chromium } from '@playwright/test';
import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];

/** The browser that ACKLOOP_TEST_BROWSER names, or Chromium or Chrome on the PATH, or Playwright's own. */
export function findBrowser(): string | undefined {
  const named = process.env.ACKLOOP_TEST_BROWSER;
  if (named) {
    const path = which.sync(named, { nothrow: true });
    if (!path) throw new Error(`ACKLOOP_TEST_BROWSER names "${named}", which is not a program.`);
    return path;
  }
  const candidates = [...NAMES.map((name) => which.sync(name, { nothrow: true })), chromium.executablePath()];
  return candidates.find((path) => path !== null && existsSync(path)) ?? undefined;
}

export const launchOptions = () => ({ executablePath: findBrowser(), args: ['--disable-quic'] });

function installBrowser() {
  const installers = ['npx playwright install chromium --no-shell'];
  if (process.getuid?.() === 0) installers.push('apt-get update && apt-get install -y chromium');
  for (const command of installers) {
    console.error(`No browser found. Trying: ${command}`);
    try {
      execSync(command, { stdio: 'inherit' });
      return;
    } catch {
      // The command has printed why it failed.
    }
  }
  console.error('Install Chromium or Chrome, or name one in ACKLOOP_TEST_BROWSER.');
  process.exit(1);
}

if (process.argv[1] === import.meta.filename && !findBrowser()) installBrowser();
