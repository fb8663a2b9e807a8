import type * as z from 'zod';
import { Refusal } from '../core/refusal.ts';
import { quoted, shorten } from '../core/text.ts';

function describe(issue: z.core.$ZodIssue): string {
  const path = issue.path.join('.');
  if (issue.code === 'unrecognized_keys') return `unknown option ${issue.keys.slice(0, 5).map(quoted).join(', ')}`;
  const isMissing = issue.code === 'invalid_type' && issue.message.endsWith('received undefined');
  if (isMissing && path) return `${path} is required`;
  return `${path && `${path}: `}${issue.message.replace(/^Invalid input: /, '')}`;
}

export function invalidInput({ issues }: z.ZodError, nextStep = ''): Refusal {
  const causes = shorten(issues.slice(0, 5).map(describe).join('; '), 1000);
  return new Refusal('invalid_input', `Invalid input: ${causes}. ${nextStep}`.trim());
}
