import type { LoopSettings } from '../loops/settings.ts';
import type { Loop } from '../model.ts';

export function checkRespawnSettings(_loop: Loop, _settings: LoopSettings): void {}
