'use client';

import { Failure } from './_ui/states.tsx';

export default function ErrorPage({ error }: { error: Error }) {
  return <Failure message={error.message} onRetry={() => location.reload()} />;
}
