// A table of the cluster's things. An update leaves unchanged cells alone, and with them the focus and any selection.

import { el, fill } from './dom.js';

export class Table {
  #columns;
  #key;
  #whenEmpty;
  #rows = new Map();
  #body = el('tbody', {});
  #table;
  element = el('div', { class: 'table' });

  /** @param columns each has a `title`, a function from an item to its `cell`, and perhaps a `class` */
  constructor({ columns, key = (item, index) => index, whenEmpty }) {
    this.#columns = columns;
    this.#key = key;
    this.#whenEmpty = whenEmpty;
    const titles = columns.map((column) => el('th', { scope: 'col', class: column.class }, column.title));
    this.#table = el('table', {}, el('thead', {}, el('tr', {}, titles)), this.#body);
  }

  /** Items that stay must keep their order. Returns the element. */
  show(items) {
    const rows = new Map(items.map((item, index) => {
      const key = this.#key(item, index);
      return [key, this.#update(this.#rows.get(key) ?? el('tr', { 'data-key': key }), item)];
    }));
    for (const [key, row] of this.#rows) {
      if (!rows.has(key)) {
        row.remove();
      }
    }
    let next = this.#body.firstChild;
    for (const row of rows.values()) {
      if (row === next) {
        next = row.nextSibling;
      } else {
        this.#body.insertBefore(row, next);
      }
    }
    this.#rows = rows;
    const content = items.length > 0 ? this.#table : this.#whenEmpty;
    return this.element.firstChild === content ? this.element : fill(this.element, content);
  }

  #update(row, item) {
    this.#columns.forEach((column, index) => {
      // On a phone, a row becomes a list, and each cell shows its column's title.
      const title = typeof column.title === 'string' && column.title;
      const cell = el('td', { class: column.class, 'data-title': title }, column.cell(item));
      const old = row.cells[index];
      if (!old) {
        row.append(cell);
      } else if (!old.isEqualNode(cell)) {
        old.replaceWith(cell);
      }
    });
    return row;
  }
}
