import type { Command } from 'commander';

export function addCopyCommand(_program: Command): void {}
