// A result's rows. Only the cells in view exist, however long and wide the result is.

import { copy } from '../clipboard.js';
import { el, fill, px } from '../dom.js';
import { number } from '../format.js';
import { isNumber } from './result.js';

const ROW_HEIGHT = 28;
const HEADER_HEIGHT = 44;
const GUTTER = 72;
const CHARACTER_WIDTH = 7.9;
const PADDING = 26;
const WIDEST_CHARACTERS = 48;
const MEASURED_ROWS = 200;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Grid {
  #result;
  #onSelect;
  /** Where each column starts, and where the last one ends. */
  #edges = [];
  #measured = -1;
  #selected = null;
  #sheet = el('div', { class: 'sheet' });
  element = el('div', {
    class: 'grid',
    role: 'grid',
    tabindex: 0,
    'aria-label': 'Result',
    onscroll: () => this.draw(),
    onkeydown: (event) => this.#onKey(event),
    onpointerdown: (event) => this.#onPointer(event),
  }, this.#sheet);

  /** @param onSelect gets the indexes of a row and a column, and whether the value has just been copied */
  constructor(result, onSelect) {
    this.#result = result;
    this.#onSelect = onSelect;
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Call it again when rows have been added. */
  draw() {
    const { columns, rows } = this.#result;
    this.#measure();
    Object.assign(this.#sheet.style, {
      width: px(this.#edges.at(-1)),
      height: px(HEADER_HEIGHT + ROW_HEIGHT * rows.length),
    });
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 2);
    const shown = [...columns.keys()]
      .filter((i) => this.#edges[i + 1] > scrollLeft && this.#edges[i] < scrollLeft + clientWidth);
    this.element.ariaRowCount = rows.length + 1;
    this.element.ariaColCount = columns.length + 1;
    fill(this.#sheet,
      this.#header(shown),
      rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 3).map((_, i) => this.#row(first + i, shown)));
  }

  #measure() {
    const sample = this.#result.rows.slice(0, MEASURED_ROWS);
    if (sample.length !== this.#measured) {
      this.#measured = sample.length;
      this.#edges = [GUTTER];
      this.#result.columns.forEach(({ name, type }, i) => {
        const longest = Math.max(name.length, type.length, ...sample.map((row) => row[i]?.length ?? 0));
        this.#edges.push(this.#edges[i] + Math.ceil(PADDING + CHARACTER_WIDTH * clamp(longest, 8, WIDEST_CHARACTERS)));
      });
    }
  }

  #header(shown) {
    return el('div', { role: 'row', 'aria-rowindex': 1, class: 'head', style: { height: px(HEADER_HEIGHT) } },
      el('div', { role: 'columnheader', class: 'gutter', 'aria-label': 'Row', style: { width: px(GUTTER) } }),
      shown.map((column) => {
        const { name, type } = this.#result.columns[column];
        return this.#cell(column, { role: 'columnheader', title: name }, el('b', {}, name), el('small', {}, type));
      }));
  }

  #row(row, shown) {
    const style = { top: px(HEADER_HEIGHT + ROW_HEIGHT * row), height: px(ROW_HEIGHT) };
    return el('div', { role: 'row', 'aria-rowindex': row + 2, style },
      el('div', { role: 'rowheader', class: 'gutter', style: { width: px(GUTTER) } }, number(row + 1)),
      shown.map((column) => {
        const value = this.#result.rows[row][column];
        const selected = this.#selected?.row === row && this.#selected.column === column;
        return this.#cell(column, { role: 'gridcell', id: `cell-${row}-${column}`, 'aria-selected': String(selected) },
          value === null
            ? el('span', { class: 'null' }, 'NULL')
            : value.slice(0, 2 * WIDEST_CHARACTERS).replace(/\r\n?|\n/g, '↵'));
      }));
  }

  #cell(column, attributes, ...content) {
    return el('div', {
      ...attributes,
      'aria-colindex': column + 2,
      class: isNumber(this.#result.columns[column]) ? 'cell right' : 'cell',
      style: { left: px(this.#edges[column]), width: px(this.#edges[column + 1] - this.#edges[column]) },
    }, content);
  }

  #onPointer(event) {
    const cell = event.target.closest('[role=gridcell]');
    if (cell && event.button === 0) {
      // The cell is about to be replaced, and the browser would then focus nothing.
      event.preventDefault();
      this.element.focus();
      this.#select(cell.parentElement.ariaRowIndex - 2, cell.ariaColIndex - 2);
    }
  }

  #onKey(event) {
    if (this.#selected && (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'c') {
      event.preventDefault();
      const { row, column } = this.#selected;
      this.#onSelect(row, column, copy(this.#result.rows[row][column] ?? ''));
      return;
    }
    const { row, column } = this.#selected ?? { row: -1, column: 0 };
    const page = Math.floor((this.element.clientHeight - HEADER_HEIGHT) / ROW_HEIGHT);
    const far = event.ctrlKey || event.metaKey;
    const target = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [row - page, column],
      PageDown: [row + page, column],
      Home: [far ? 0 : row, 0],
      End: [far ? Infinity : row, Infinity],
    }[event.key];
    const { rows, columns } = this.#result;
    if (target && rows.length > 0 && !event.altKey) {
      event.preventDefault();
      this.#select(clamp(target[0], 0, rows.length - 1), clamp(target[1], 0, columns.length - 1));
    }
  }

  #select(row, column) {
    this.#selected = { row, column };
    // This may take room from the grid, so it comes before the scrolling.
    this.#onSelect(row, column);
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    this.element.scrollTo(
      clamp(scrollLeft, this.#edges[column + 1] - clientWidth, this.#edges[column] - GUTTER),
      clamp(scrollTop, HEADER_HEIGHT + ROW_HEIGHT * (row + 1) - clientHeight, ROW_HEIGHT * row));
    this.draw();
    this.element.setAttribute('aria-activedescendant', `cell-${row}-${column}`);
  }
}
