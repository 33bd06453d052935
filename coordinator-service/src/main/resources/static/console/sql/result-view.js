// A result under the editor: its grid, the selected value in full, and a line about it.

import { el, fill } from '../dom.js';
import { count, dotted, duration, number } from '../format.js';
import { button, code, empty } from '../widgets.js';
import { downloadExact, downloadForSpreadsheets } from './csv.js';
import { Grid } from './grid.js';

const LONGEST_SHOWN = 100_000;

export class ResultView {
  #result;
  #grid = null;
  #frame = null;
  #value = el('div', { class: 'value' });
  #footer = el('footer', { id: 'summary' });
  element = el('div', { class: 'result' }, el('p', { class: 'loading' }, 'Running…'));

  constructor(result) {
    this.#result = result;
  }

  /** Shows the rows so far, at most once a frame. */
  progress() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw(`${count(this.#result.seen, 'row')} so far`);
    });
  }

  /** Returns whether there is anything to show. Without a summary, the statement has failed. */
  finish(millis) {
    cancelAnimationFrame(this.#frame);
    const { columns, rows, seen, summary } = this.#result;
    if (!summary) {
      this.#draw(`Incomplete: ${count(seen, 'row')} came before the error`);
      return rows.length > 0;
    }
    const { workers, segments, rowsShuffled } = summary.stats;
    const line = dotted(
      (columns.length > 0 || /\d$/.test(summary.commandTag)) && count(summary.rowCount, 'row'),
      // The rows of a query speak for themselves, but those of a write do not say that it wrote.
      columns.length > 0 && !summary.commandTag.startsWith('SELECT') && summary.commandTag,
      summary.outcomes.at(-1)?.state === 'uncommitted' && 'in an open transaction',
      duration(millis),
      workers > 0 && count(workers, 'worker'),
      segments > 0 && count(segments, 'segment'),
      rowsShuffled > 0 && `${count(rowsShuffled, 'row')} shuffled`);
    if (columns.length === 0) {
      fill(this.element, el('div', { id: 'summary', role: 'status' }, empty(summary.commandTag || 'There was no statement to run', line)));
    } else {
      this.#footer.role = 'status';
      this.#draw(line, el('span', { class: 'downloads' },
        rows.length < seen ? `Download ${count(rows.length, 'row')}:` : 'Download:',
        button('Exact CSV', () => downloadExact(this.#result), { id: 'download', title: 'Every value as it is, to load or to process' }),
        button('CSV for spreadsheets', () => downloadForSpreadsheets(this.#result), {
          id: 'download-for-spreadsheets',
          title: "Puts a ' before each value that a spreadsheet would run as a formula, or drop digits of",
        })));
    }
    return true;
  }

  #draw(line, control) {
    const { columns, rows, seen } = this.#result;
    if (columns.length === 0) {
      return;
    }
    if (!this.#grid) {
      this.#grid = new Grid(this.#result, (row, column, copied) => this.#showValue(row, column, copied));
      fill(this.element, this.#grid.element, this.#value, this.#footer);
    }
    fill(this.#footer,
      el('span', {}, line),
      rows.length < seen && el('span', { class: 'partial' },
        `The page keeps the first ${number(rows.length)}. For all, use `, code('howdah sql --csv')),
      control);
    this.#grid.draw();
  }

  #showValue(row, column, copied) {
    const value = this.#result.rows[row][column];
    const label = dotted(
      this.#result.columns[column].name,
      `row ${number(row + 1)}`,
      value === '' && 'an empty string',
      value?.length > LONGEST_SHOWN && `its first ${number(LONGEST_SHOWN)} characters`,
      copied && 'copied');
    fill(this.#value, el('small', {}, label), el('pre', { tabindex: 0 },
      value === null ? el('span', { class: 'null' }, 'NULL') : value.slice(0, LONGEST_SHOWN)));
  }
}
