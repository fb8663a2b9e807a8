/** How a re-spawn loop starts its agent. */
export interface RespawnSettings {
  readonly profile: string;
}

/** What the runner carries from one attempt to the next. */
export interface RunState {
  readonly failures: number;
}

/** One run of an agent process for an iteration. */
export interface Attempt {
  readonly id: string;
  readonly version: number;
  readonly live: boolean;
  readonly loopId: string;
  readonly iteration: number;
}
