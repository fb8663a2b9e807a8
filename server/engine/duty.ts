/** A background job of the server. */
export interface Duty {
  /** Resolves once its work under way has ended. */
  stop(): Promise<void>;
}
