import { SearchX } from 'lucide-react';
import { Button } from '../_ui/button.tsx';
import { Link } from '../_ui/link.tsx';
import { Empty } from '../_ui/states.tsx';
import { PageTitle } from './page-header.tsx';

export function Missing({ noun }: { noun: string }) {
  const home = (
    <Button asChild>
      <Link href="/">Go home</Link>
    </Button>
  );
  return (
    <>
      <PageTitle title="Not found" />
      <h1 className="sr-only">Not found</h1>
      <Empty icon={SearchX} title={`There is no such ${noun}`} action={home}>
        The link may be cut short, or meant for another server.
      </Empty>
    </>
  );
}
