// The editor's session on the coordinator. It opens with the first statement.

import { call, list, Problem, remove, request } from '../api.js';
import { Result } from './result.js';

const NO_SUCH_SESSION = '08003';
const CANCEL_AGAIN_MILLIS = 300;

export class Session {
  #id = null;
  #lookups = Promise.resolve();

  /** none, open, failed or ended. Only the coordinator can tell, since a script may begin and end any number of blocks. */
  async transaction() {
    try {
      return this.#id ? (await call('GET', `sessions/${this.#id}`)).transaction : 'none';
    } catch (error) {
      if (error.sqlState === NO_SUCH_SESSION) {
        return 'ended';
      }
      throw error;
    }
  }

  /** Gives `work` the session's id, or null if it has none yet. Statements wait for it. */
  lookUp(work) {
    const answer = this.#lookups.then(() => work(this.#id));
    this.#lookups = answer.catch(() => {});
    return answer;
  }

  /** Fills `result`. Aborting `signal` cancels the statement. */
  run(sql, { result = new Result(), signal, onProgress } = {}) {
    return this.#send(signal, async (session) => {
      const body = { sql, session, values: 'text', outcomes: true };
      const response = await request('POST', 'query', { body, accept: 'application/x-ndjson' });
      await result.read(response.body, onProgress);
    });
  }

  async #send(signal, work) {
    await this.#lookups;
    this.#id ??= (await call('POST', 'sessions')).id;
    if (signal?.aborted) {
      throw new Problem({ detail: 'canceling statement due to user request', sqlState: '57014' });
    }
    const statement = { session: this.#id, running: true };
    signal?.addEventListener('abort', () => cancel(statement));
    try {
      return await work(this.#id);
    } catch (error) {
      throw this.#explained(error);
    } finally {
      statement.running = false;
    }
  }

  /** Gives a statement's rows, and rolls it back. An open transaction is left as it was, even by an error. */
  async runAndUndo(sql, signal) {
    const transaction = await this.transaction();
    const [begin, undo] = transaction === 'none'
      ? ['BEGIN', 'ROLLBACK']
      : ['SAVEPOINT howdah_console', 'ROLLBACK TO howdah_console; RELEASE howdah_console'];
    await this.run(begin);
    try {
      // A batch refuses COMMIT, so no text can keep its changes.
      const { results } = await this.#send(signal,
        (session) => call('POST', 'batch', { body: { statements: [{ sql }], session, values: 'text' } }));
      return results[0].rows;
    } finally {
      // A new session has nothing to undo.
      if (this.#id) {
        await this.run(undo);
      }
    }
  }

  /** Cancels what runs, and rolls back. A session that this fails to reach expires. */
  async close() {
    const id = this.#id;
    this.#id = null;
    if (id) {
      await request('DELETE', `sessions/${id}`, { keepalive: true }).catch(() => {});
    }
  }

  /** The statement is never tried again: without its transaction and settings, it could mean something else. */
  #explained(error) {
    if (error.status === 404 && error.sqlState === NO_SUCH_SESSION) {
      this.#id = null;
      error.hint = 'It has expired or was closed, so its settings are gone and any open transaction was rolled back. '
        + 'This statement did not run. The next one starts a new session.';
    } else if (!error.sqlState) {
      error.hint = 'The statement may or may not have taken effect.';
    }
    return error;
  }
}

/** Hanging up would cancel too, but leave it unknown whether a write had committed first. */
async function cancel(statement) {
  while (statement.running) {
    try {
      // The id in the reply's header comes only with the first rows.
      const query = (await list('queries')).find(({ session }) => session === statement.session);
      if (query && statement.running) {
        await remove(`queries/${query.id}`);
      }
    } catch {
      // If the coordinator stays away, the statement's own call says so.
    }
    await new Promise((resolve) => setTimeout(resolve, CANCEL_AGAIN_MILLIS));
  }
}
