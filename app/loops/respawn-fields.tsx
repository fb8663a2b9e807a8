import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { CliProfile, Mode, ProfileName } from '@/server/core/respawn/model.ts';
import { type Inputs, trpc } from '../_lib/api.ts';
import type { FormValues } from '../_lib/form-values.ts';
import { keysOf } from '../_lib/keys.ts';
import { Checkbox, Field, FieldRow, Input, Select, Textarea } from '../_ui/field.tsx';

const CLIS: Record<CliProfile, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
};
const MODES: Record<Mode, string> = { mvp: 'MVP', standard: 'Standard', enterprise: 'Enterprise' };

const NAME_SEPARATOR = /[\s,]/;

export function readRespawn(values: FormValues) {
  const profile = values.raw('profile') as ProfileName;
  const command = [values.raw('program').trim(), ...values.raw('arguments').split(/\r?\n/).filter(Boolean)];
  return {
    ...(profile === 'command' ? { command } : { profile }),
    cwd: values.raw('cwd').trim(),
    model: values.text('model'),
    permissions: values.flag('fullPermissions') ? 'full' : 'edit',
    mode: values.text('mode') as Mode | undefined,
    validators: values.count('validators'),
    attemptTimeout: values.duration('attemptTimeout'),
    worktree: values.flag('worktree'),
    setup: values.text('setup'),
    labels: values.parts('labels', NAME_SEPARATOR),
    env: values.parts('env', NAME_SEPARATOR),
    allow: values.parts('allow', /,/),
  } satisfies Partial<Inputs['runs']['start']>;
}

export function ProfileFields() {
  const installed = useQuery(trpc.runs.installed.queryOptions(undefined, { staleTime: 'static', gcTime: 0 })).data;
  const [chosen, setChosen] = useState<string>();
  const profile = chosen ?? installed?.[0] ?? 'command';
  const clis = keysOf(CLIS).map((cli) => [
    cli,
    installed?.includes(cli) ? CLIS[cli] : `${CLIS[cli]} (not on the server)`,
  ]);
  return (
    <>
      <FieldRow>
        <Field label="Agent">
          <Select
            name="profile"
            options={{ ...Object.fromEntries(clis), command: 'Any other program' }}
            value={profile}
            onChange={({ target }) => setChosen(target.value)}
          />
        </Field>
        {profile === 'command' ? (
          <Field key="program" label="Program" hint="It gets the prompt on stdin, and prints its reply.">
            <Input name="program" required />
          </Field>
        ) : (
          <Field key="model" label="Model">
            <Input name="model" placeholder="The agent's default" />
          </Field>
        )}
      </FieldRow>
      {profile === 'command' ? (
        <Field label="Arguments" hint="One on each line, with no quoting: no shell reads them.">
          <Textarea name="arguments" className="min-h-0" />
        </Field>
      ) : (
        <>
          <Field label="Allowed commands" hint="With any arguments. Separate them with commas.">
            <Input name="allow" placeholder="None, or such as: git commit, npm run lint" />
          </Field>
          <Checkbox
            name="fullPermissions"
            label="Full permissions"
            hint="Off, it may only edit the directory, and run the check and the allowed commands."
          />
        </>
      )}
    </>
  );
}

export function RespawnOptionFields() {
  return (
    <>
      <FieldRow>
        <Field label="Mode" hint="Stricter ones need a higher score, and allow more iterations.">
          <Select name="mode" options={MODES} defaultValue="standard" />
        </Field>
        <Field label="Validators" hint="Fresh agents that score the work.">
          <Input name="validators" inputMode="numeric" placeholder="0" />
        </Field>
        <Field label="Attempt timeout" hint="A slower attempt is retried.">
          <Input name="attemptTimeout" placeholder="Default" />
        </Field>
      </FieldRow>
      <Checkbox name="worktree" label="Give it its own git work tree" hint="Your own files stay as they are." />
      <FieldRow>
        <Field label="Set-up command" hint="Prepares the new work tree, such as npm ci.">
          <Input name="setup" placeholder="None" />
        </Field>
        <Field label="Worker labels" hint="A worker that has them all runs the loop.">
          <Input name="labels" placeholder="None: the server runs it" />
        </Field>
      </FieldRow>
      <Field
        label="Settings to pass on"
        hint="Names of Ackloop's own environment variables, which the agent otherwise does not get."
      >
        <Input name="env" placeholder="None" />
      </Field>
    </>
  );
}
