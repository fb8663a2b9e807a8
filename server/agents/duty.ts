import type { Duty } from '../engine/duty.ts';
import type { Engine } from '../engine/engine.ts';
import type { Settings } from '../settings.ts';

export function startAgents(_server: { engine: Engine; settings: Settings; localUrl: string }): Duty {
  return { async stop() {} };
}
