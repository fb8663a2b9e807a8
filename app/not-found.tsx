'use client';

import { Missing } from './_shell/missing.tsx';

export default function NotFoundPage() {
  return <Missing noun="page" />;
}
