// What the tab has run, newest first.

import { el, fill } from '../dom.js';
import { dotted, duration, moment } from '../format.js';
import { keep, recall } from '../tab.js';
import { badge, button, empty, muted } from '../widgets.js';

const MOST_RUNS = 200;
/** For all runs together. The rest of the browser's room is the editor's. */
const MOST_CHARACTERS = 500_000;
const LONGEST_SHOWN = 600;

export class History {
  #runs = JSON.parse(recall('history')) ?? [];
  #onChoose;
  #list = el('div', { class: 'runs' });
  #search = el('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search', autofocus: true, oninput: () => this.#draw() });
  element = el('dialog', { id: 'history', class: 'card', 'aria-label': 'History' },
    el('header', {},
      el('h2', {}, 'History'),
      this.#search,
      button('Clear', () => this.#set([])),
      button('Close', () => this.element.close())),
    this.#list);

  /** @param onChoose gets a run's SQL */
  constructor(onChoose) {
    this.#onChoose = onChoose;
  }

  /** @param ending the last command tag, or the error's message */
  add({ sql, millis, ending, failed }) {
    if (sql.length <= MOST_CHARACTERS / 4) {
      let room = MOST_CHARACTERS;
      this.#set([{ sql, millis, ending: ending.slice(0, LONGEST_SHOWN), failed, at: Date.now() }, ...this.#runs]
        .filter((run, index) => index < MOST_RUNS && (room -= run.sql.length) >= 0));
    }
  }

  open() {
    this.#search.value = '';
    this.element.showModal();
    this.#draw();
  }

  #set(runs) {
    this.#runs = runs;
    keep('history', JSON.stringify(runs));
    if (this.element.open) {
      this.#draw();
    }
  }

  #draw() {
    const wanted = this.#search.value.toLowerCase();
    const runs = this.#runs.filter(({ sql }) => sql.toLowerCase().includes(wanted));
    fill(this.#list,
      runs.map((run) => this.#row(run)),
      runs.length === 0 && empty(wanted ? 'No run has that text' : 'Nothing has run yet', 'Only this tab keeps its history.'));
  }

  #row({ sql, millis, ending, failed, at }) {
    const choose = () => {
      this.element.close();
      this.#onChoose(sql);
    };
    return button([
      el('code', {}, sql.length > LONGEST_SHOWN ? `${sql.slice(0, LONGEST_SHOWN)}…` : sql),
      el('span', {}, failed && [badge('failed', 'bad'), ' '], muted(dotted(ending, duration(millis), moment(at)))),
    ], choose, { class: 'run', title: 'Add it to the editor' });
  }
}
