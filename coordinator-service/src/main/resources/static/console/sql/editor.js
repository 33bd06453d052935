// The SQL editor, which is CodeMirror.

import { el } from '../dom.js';
import { defaultKeymap, history, historyKeymap } from '../lib/codemirror-commands.js';
import { bracketMatching } from '../lib/codemirror-language.js';
import { drawSelection, EditorView, keymap, lineNumbers, placeholder } from '../lib/codemirror-view.js';
import { dialect, statements } from './dialect.js';
import { look } from './editor-look.js';

/** An excerpt of the editor is the `sql`, its `start`, and the whole `text` as it was then. */
export class Editor {
  #view;
  element = el('div', { id: 'editor', class: 'editor' });

  constructor({ text, extensions, onChange }) {
    // Only in a shadow root does CodeMirror make no style element, which the page's policy would block.
    const root = this.element.attachShadow({ mode: 'open' });
    this.#view = new EditorView({
      doc: text,
      parent: root,
      root,
      extensions: [
        extensions,
        dialect,
        look,
        history(),
        lineNumbers(),
        drawSelection(),
        bracketMatching(),
        placeholder('SELECT …'),
        // That key is the page's, and runs the text.
        keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': 'SQL' }),
        EditorView.updateListener.of((update) => update.docChanged && onChange()),
      ],
    });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  focus() {
    this.#view.focus();
  }

  /** Adds SQL below what is there, and selects it, so that it alone runs. */
  add(sql) {
    const { state } = this.#view;
    const before = this.text.trimEnd();
    const gap = before === '' ? '' : '\n\n';
    const insert = state.toText(gap + sql);
    this.#view.dispatch({
      changes: { from: before.length, to: state.doc.length, insert },
      selection: { anchor: before.length + gap.length, head: before.length + insert.length },
      scrollIntoView: true,
    });
    this.focus();
  }

  /** The selection, or else everything. */
  script() {
    const { doc, selection: { main } } = this.#view.state;
    return main.empty ? this.#excerpt(0, doc.length) : this.#excerpt(main.from, main.to);
  }

  /** The first statement of the selection, or else the one at the caret. Undefined if there is none. */
  statement() {
    const script = this.script();
    const all = statements(script.sql);
    const caret = this.#view.state.selection.main.from - script.start;
    const chosen = all.findLast(({ start }) => start <= caret) ?? all[0];
    return chosen && this.#excerpt(script.start + chosen.start, script.start + chosen.end);
  }

  /** Does nothing if the text has changed since the excerpt was taken. */
  moveCaret(excerpt, offset) {
    if (excerpt.text === this.text) {
      this.#view.dispatch({ selection: { anchor: offset }, scrollIntoView: true });
      this.focus();
    }
  }

  #excerpt(start, end) {
    const { text } = this;
    return { text, start, sql: text.slice(start, end) };
  }
}
