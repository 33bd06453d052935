// Reads a result as it streams in, as NDJSON. Rows beyond a limit are counted and dropped: to hang up instead would
// cancel the statement, and fail its transaction.

import { Problem } from '../api.js';

const MOST_ROWS = 100_000;
const MOST_CHARACTERS = 32_000_000;
/** About what a value costs in memory beyond its text. */
const CHARACTERS_A_VALUE = 8;

export class Result {
  columns = [];
  /** The first rows. Each value is PostgreSQL's text, or null. */
  rows = [];
  /** How many rows have come, kept or not. */
  seen = 0;
  /** `rowCount`, `commandTag`, `outcomes` and `stats`, once the statement has succeeded. */
  summary = null;

  #room = MOST_CHARACTERS;
  #line = '';
  #isRow = false;
  #dropping = false;

  /** Throws the statement's error, if it ends in one. */
  async read(body, onProgress) {
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    const next = () => reader.read().catch(() => ({ done: true }));
    for (let chunk = await next(); !chunk.done; chunk = await next()) {
      this.#take(chunk.value);
      onProgress?.();
    }
    if (!this.summary) {
      throw new Problem({ detail: 'the connection broke before the end of the result' });
    }
  }

  #take(chunk) {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      this.#extendLine(chunk.slice(start, end));
      this.#endLine();
      start = end + 1;
    }
    this.#extendLine(chunk.slice(start));
  }

  #extendLine(text) {
    if (!this.#dropping) {
      if (this.#line === '') {
        this.#isRow = text.startsWith('[');
      }
      this.#line += text;
      if (this.#isRow && (this.#line.length > this.#room || this.rows.length === MOST_ROWS)) {
        this.#dropping = true;
        this.#room = 0;
      }
    }
  }

  #endLine() {
    const [line, dropped] = [this.#line, this.#dropping];
    this.#line = '';
    this.#dropping = false;
    if (dropped) {
      this.seen++;
      return;
    }
    const parsed = JSON.parse(line);
    if (this.#isRow) {
      this.seen++;
      this.rows.push(parsed);
      this.#room -= line.length + CHARACTERS_A_VALUE * parsed.length;
    } else if (parsed.error) {
      throw new Problem(parsed.error);
    } else if (parsed.columns) {
      this.columns = parsed.columns;
    } else {
      this.summary = parsed;
    }
  }
}

const NUMBERS = new Set(['int2', 'int4', 'int8', 'float4', 'float8', 'numeric']);

export const isNumber = (column) => NUMBERS.has(column.type);
