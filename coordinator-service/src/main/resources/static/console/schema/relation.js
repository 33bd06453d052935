// One table or view: its placement, columns, indexes and constraints.

import { roleName } from '../api.js';
import { el } from '../dom.js';
import { count } from '../format.js';
import { Table } from '../table.js';
import { badge, button, card, code, muted } from '../widgets.js';

/** @param edit adds SQL to the editor, and shows it */
export function relationView(relation, edit) {
  const { sql, kind, owner, comment, partitionKey, bound, definition, indexes, constraints } = relation;
  const fact = (name, value) => value ? [el('dt', {}, name), el('dd', {}, value)] : null;
  return [
    card(sql, [badge(kind), button('Query', () => edit(`SELECT * FROM ${sql} LIMIT 100;`), { id: 'query-relation' })],
      el('dl', { class: 'facts' },
        fact('Placement', placement(relation)),
        fact('Partitioned by', partitionKey && code(partitionKey)),
        fact('Partition', bound && code(bound)),
        fact('Owner', owner),
        fact('Comment', comment))),
    card('Columns', null, columnList(relation)),
    indexes.length > 0 && card('Indexes', null, definitionList(indexes)),
    constraints.length > 0 && card('Foreign keys and checks', null, definitionList(constraints)),
    definition && card('Definition', null, el('pre', { class: 'inset' }, definition)),
  ];
}

function placement({ kind, placement: how, key, group, shards }) {
  const link = (hash, text) => roleName() ? text : el('a', { href: hash }, text);
  const spread = () => [`, in ${count(shards, 'shard')} of `, link(`#workers/${group}`, `colocation group ${group}`)];
  if (kind === 'view') {
    return null;
  }
  if (kind === 'foreign table') {
    return ['Foreign: its rows stay on its ', link('#foreign', 'segments')];
  }
  switch (how) {
    case 'hashed': return ['Hashed by ', code(key), spread()];
    case 'random': return ['Spread at random', spread()];
    case 'reference': return 'Reference: every server has a copy';
    default: return 'Local: its rows are on the catalog';
  }
}

function columnList({ columns, key }) {
  return new Table({
    columns: [
      {
        title: 'Column',
        class: 'wraps',
        cell: ({ name, comment }) =>
          [el('b', {}, name), name === key && [' ', badge('distribution key', 'busy')], comment && el('p', {}, muted(comment))],
      },
      { title: 'Type', cell: ({ type, required }) => [code(type), required && muted(' not null')] },
      {
        title: 'Default',
        class: 'wide',
        cell: (column) => column.identity ? 'identity' : column.default && [column.generated && 'generated as ', code(column.default)],
      },
    ],
  }).show(columns);
}

function definitionList(items) {
  return new Table({
    columns: [
      {
        title: 'Name',
        class: 'wraps',
        cell: ({ name, primary, unique, valid }) =>
          [name, ' ', unique && badge(primary ? 'primary key' : 'unique'), valid === false && [' ', badge('invalid', 'bad')]],
      },
      { title: 'Definition', class: 'widest', cell: ({ definition }) => code(definition) },
    ],
  }).show(items);
}
