// A plain textarea, so that undo and screen readers work, over a coloured copy of its text.

import { el, fill } from '../dom.js';
import { statements, tokens } from './lexer.js';

const DRAFT = 'howdah.draft';
/** A longer text is neither coloured nor kept, since both happen at every key. */
const LONGEST_DRAFT = 20_000;
const COLOURED = new Set(['keyword', 'string', 'number', 'comment']);

/** An excerpt of the editor is the `sql`, its `start`, and the whole `text` as it was then. */
export class Editor {
  #colours = el('pre', { 'aria-hidden': 'true' });
  #input = el('textarea', {
    id: 'editor',
    'aria-label': 'SQL',
    placeholder: 'SELECT …',
    spellcheck: 'false',
    autocapitalize: 'off',
    wrap: 'off',
    oninput: () => this.#changed(),
    onscroll: () => this.#follow(),
  });
  element = el('div', { class: 'editor' }, this.#colours, this.#input);

  constructor() {
    this.#input.value = sessionStorage.getItem(DRAFT) ?? '';
    this.#changed();
  }

  focus() {
    this.#input.focus();
  }

  /** The selection, or else everything. */
  script() {
    const { selectionStart, selectionEnd, value } = this.#input;
    return selectionStart < selectionEnd ? this.#excerpt(selectionStart, selectionEnd) : this.#excerpt(0, value.length);
  }

  /** The first statement of the selection, or else the one at the caret. Undefined if there is none. */
  statement() {
    const script = this.script();
    const all = statements(script.sql);
    const caret = this.#input.selectionStart - script.start;
    const chosen = all.findLast(({ start }) => start <= caret) ?? all[0];
    return chosen && this.#excerpt(script.start + chosen.start, script.start + chosen.end);
  }

  /** Does nothing if the text has changed since the excerpt was taken. */
  moveCaret(excerpt, offset) {
    if (excerpt.text === this.#input.value) {
      this.#input.setSelectionRange(offset, offset);
      this.#input.focus();
    }
  }

  #excerpt(start, end) {
    const text = this.#input.value;
    return { text, start, sql: text.slice(start, end) };
  }

  #changed() {
    const short = this.#input.value.length <= LONGEST_DRAFT;
    const draft = short ? this.#input.value : '';
    sessionStorage.setItem(DRAFT, draft);
    this.element.classList.toggle('coloured', short);
    fill(this.#colours,
      Array.from(tokens(draft), ({ kind, text }) => COLOURED.has(kind) ? el('span', { class: kind }, text) : text));
    this.#follow();
  }

  #follow() {
    this.#colours.style.translate = `${-this.#input.scrollLeft}px ${-this.#input.scrollTop}px`;
  }
}
