import type { Client, QueryConfig } from 'pg';
import { CHANNEL } from './commit-statement.ts';
import { connect, disconnect } from './connect.ts';

/** A database that is silent for this long is taken to be gone. */
const ANSWER_TIMEOUT_MS = 20_000;

/** Every server holds this advisory lock, shared, while it is connected. */
export const PRESENCE = "hashtext('ackloop server')";

const SET_UP = `
  -- A server that freezes or is cut off while it has the lock loses its session, and the lock with it.
  SET idle_in_transaction_session_timeout = '2s';
  SET tcp_user_timeout = '5s';
  SET tcp_keepalives_idle = '5s';
  SET tcp_keepalives_interval = '1s';
  SET lock_timeout = '12s';
  -- Every statement here looks rows up by an index. A plan made while the tables were small must do so too.
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET enable_bitmapscan = off;
  SELECT pg_advisory_lock_shared(${PRESENCE});
  LISTEN ${CHANNEL}`;

/** The one connection on which a server commits and hears of others' commits. It is made anew when next needed. */
export class Session {
  #client: Client | undefined;

  constructor(
    private readonly url: string,
    private readonly onNotified: (payload: string | undefined) => void,
  ) {}

  get isOpen(): boolean {
    return this.#client !== undefined;
  }

  /**
   * Sends the statements in one round trip, and returns the first row of the last one that is not a bare string.
   * After a failure no transaction is open, and `isOpen` is up to date.
   */
  async send<Row>(...statements: (string | QueryConfig)[]): Promise<Row> {
    const client = this.#client ?? (await this.#open());
    try {
      const { stream } = client.connection;
      stream.cork();
      const results = statements.map((statement) => client.query(statement));
      stream.uncork();
      return (await Promise.all(results))[statements.findLastIndex((each) => typeof each !== 'string')]?.rows[0];
    } catch (error) {
      await client.query('ROLLBACK').catch(() => this.#drop(client));
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.#client?.end();
  }

  async #open(): Promise<Client> {
    const client = await connect(this.url, { query_timeout: ANSWER_TIMEOUT_MS });
    client.on('error', () => this.#drop(client));
    client.on('notification', ({ payload }) => this.onNotified(payload));
    await client.query(SET_UP).catch((error) => {
      disconnect(client);
      throw error;
    });
    this.#client = client;
    return client;
  }

  #drop(client: Client): void {
    disconnect(client);
    if (this.#client === client) this.#client = undefined;
  }
}
