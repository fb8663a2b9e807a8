import { toast } from 'sonner';
import { api, type Inputs } from '../../_lib/api.ts';
import { report } from '../../_lib/report.ts';
import { FormDialog, showDialog } from '../../_ui/dialog.tsx';

type Target = Inputs['runs']['rollback'];

function RollbackDialog({ loopId, to }: Target) {
  return (
    <FormDialog
      title={to === 0 ? 'Roll back to before the loop?' : `Roll back to the end of iteration ${to}?`}
      description="The files return to that checkpoint. What they replace is saved first, so this can be undone. Your branch, index, stash and ignored files are left alone."
      submitLabel="Roll back"
      onSubmit={async () => {
        const { saved } = await api.runs.rollback.mutate({ loopId, to });
        const undo = () => report(api.runs.rollback.mutate({ loopId, to: saved }), 'Rollback undone');
        toast.success('Files rolled back', { duration: 20_000, action: { label: 'Undo', onClick: undo } });
      }}
    />
  );
}

export const askToRollBack = (target: Target) => showDialog(<RollbackDialog {...target} />);
