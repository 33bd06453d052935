// Shows where in the editor's text an error is.

import { el } from '../dom.js';
import { button } from '../widgets.js';

const CONTEXT = 60;

/** @param position in the excerpt's SQL, in code points from 1, as PostgreSQL counts */
export function errorPlace(editor, excerpt, position) {
  let offset = excerpt.start;
  for (let passed = 1; passed < position && offset < excerpt.text.length; passed++) {
    offset += excerpt.text.codePointAt(offset) > 0xffff ? 2 : 1;
  }
  const lines = excerpt.text.slice(0, offset).split('\n');
  const before = [...lines.at(-1)];
  const [, word, after] = /^(\w+|.?)(.*)/u.exec(excerpt.text.slice(offset, offset + CONTEXT));
  return el('div', { class: 'place' },
    button(`Line ${lines.length}, column ${before.length + 1}`, () => editor.moveCaret(excerpt, offset), { class: 'link' }),
    el('pre', {}, before.length > CONTEXT && '…', before.slice(-CONTEXT).join(''), el('mark', {}, word || ' '), after));
}
