// Completes keywords, and the names of schemas, tables, views and columns.

import {
  acceptCompletion, autocompletion, currentCompletions, ifNotIn, moveCompletionSelection, selectedCompletion,
} from '../lib/codemirror-autocomplete.js';
import { keywordCompletionSource, schemaCompletionSource } from '../lib/codemirror-lang-sql.js';
import { syntaxTree } from '../lib/codemirror-language.js';
import { Prec } from '../lib/codemirror-state.js';
import { EditorView, keymap } from '../lib/codemirror-view.js';
import { dialect } from './dialect.js';

/** Another client may have changed the schema by then. */
const FRESH_MILLIS = 60_000;
const TEXT = ['String', 'LineComment', 'BlockComment'];

export class Completion {
  #load;
  #loaded = null;

  extension = [
    // An Esc that closes the list must not go on to cancel a statement.
    Prec.highest(EditorView.domEventHandlers({
      keydown: (event, view) => {
        if (event.key === 'Escape' && currentCompletions(view.state).length > 0) {
          event.stopPropagation();
        }
      },
    })),
    // With nothing selected at first, Enter still starts a new line.
    autocompletion({
      icons: false,
      selectOnOpen: false,
      interactionDelay: 0,
      override: [
        ifNotIn(TEXT, async (context) => (await this.#names())?.qualified(context)),
        ifNotIn([...TEXT, 'QuotedIdentifier'], async (context) => bareColumns(context, (await this.#names())?.relations ?? [])),
        keywordCompletionSource(dialect, true, (label, type) => ({ label, type, boost: -1 })),
      ],
    }),
    Prec.highest(keymap.of([
      {
        key: 'Tab',
        run: (view) => Boolean(selectedCompletion(view.state) || moveCompletionSelection(true)(view)) && acceptCompletion(view),
      },
    ])),
  ];

  /** @param load gives the relations, with their columns */
  constructor(load) {
    this.#load = load;
  }

  /** Call it when the schema or the search path may have changed. */
  forget() {
    this.#loaded = null;
  }

  /** Undefined if they cannot be read now, which leaves the keywords. */
  #names() {
    if (!this.#loaded || performance.now() - this.#loaded.at > FRESH_MILLIS) {
      const names = this.#load().then(
        (relations) => ({ relations, qualified: schemaCompletionSource({ dialect, schema: namespace(relations) }) }),
        () => this.forget());
      this.#loaded = { at: performance.now(), names };
    }
    return this.#loaded.names;
  }
}

const columnOptions = ({ columns }) => columns.map(({ name, sql, type }) => ({ label: name, apply: sql, detail: type, boost: 1 }));

function namespace(relations) {
  // The library splits a key at its dots.
  const entry = (self, children) => [self.label.replaceAll('.', '\\.'), { self, children }];
  const table = (relation) => entry({ label: relation.name, apply: relation.sql, detail: relation.kind }, columnOptions(relation));
  return Object.fromEntries([
    ...relations.filter((relation) => relation.visible).map(table),
    ...[...Map.groupBy(relations, (relation) => relation.schema)].map(([label, members]) =>
      entry({ label, apply: members[0].schemaSql, detail: 'schema' }, Object.fromEntries(members.map(table)))),
  ]);
}

/** The columns of the tables that the statement names. The library offers a column only after a dot. */
function bareColumns({ state, pos, explicit }, relations) {
  const node = syntaxTree(state).resolveInner(pos, -1);
  const inWord = ['Identifier', 'Keyword', 'Type'].includes(node.name);
  const from = inWord ? node.from : pos;
  let statement = node;
  while (statement && statement.name !== 'Statement') {
    statement = statement.parent;
  }
  if (!statement || !(inWord || explicit) || state.sliceDoc(Math.max(0, from - 1), from) === '.') {
    return null;
  }
  const named = new Set();
  statement.cursor().iterate(({ name, from: start, to }) => {
    if (name === 'Identifier' || name === 'QuotedIdentifier') {
      const text = state.sliceDoc(start, to);
      named.add(name === 'Identifier' ? text.toLowerCase() : text.slice(1, -1));
    }
  });
  const used = relations.filter(({ name, schema, visible }) => named.has(name) && (visible || named.has(schema)));
  return { from, options: used.flatMap(columnOptions), validFor: /^\w*$/ };
}
