// Keeps the editor's text over a reload, and over a change of token.

import { el } from '../dom.js';
import { guard, keep, recall } from '../tab.js';

const SAVE_AFTER_MILLIS = 400;

export class Draft {
  #text;
  #timer;
  warning = el('p', { id: 'draft-warning', class: 'notice', role: 'status', hidden: true },
    'The browser has no room for a text this long, so a reload would lose it.');

  /** @param text gives the editor's */
  constructor(text) {
    this.#text = text;
    guard(() => !this.#save() && "The editor's text is too long to keep.");
    addEventListener('pagehide', () => this.#save());
  }

  /** Null in a new tab. */
  get kept() {
    return recall('draft');
  }

  changed() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), SAVE_AFTER_MILLIS);
  }

  #save() {
    return this.warning.hidden = keep('draft', this.#text());
  }
}
