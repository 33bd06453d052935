// The colocation groups with their tables, and the tables that are in none.

import { list } from '../api.js';
import { el, fill } from '../dom.js';
import { bytes, count, dotted, number } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { badge, card, code, empty, muted } from '../widgets.js';
import { skewBadge } from './skew.js';

export function groupsPage() {
  const content = el('div', { class: 'stack groups' });

  async function load() {
    const [groups, tables] = await Promise.all([list('colocation-groups'), list('tables')]);
    const byGroup = Map.groupBy(tables, (table) => table.group);
    const unmeasured = tables.some((table) => table.placement !== 'foreign' && table.rows === undefined);
    fill(content,
      unmeasured && el('p', { id: 'unmeasured', class: 'notice' },
        'Some rows and sizes are unknown, because a table is locked or a server is down. See ',
        el('a', { href: '#workers' }, 'the workers'), ' and ', el('a', { href: '#transactions' }, 'the transactions'), '.'),
      groups.length === 0 && el('section', { class: 'card' },
        empty('No colocation groups', 'The first table with ', code('DISTRIBUTED BY (key)'), ' makes one.')),
      groups.map((group) => groupCard(group, byGroup.get(group.id) ?? [])),
      byGroup.has(undefined) && card('In no group', null, tableList(byGroup.get(undefined))));
  }

  return page({
    title: 'Colocation groups',
    about: "In a group, rows with equal keys are on one worker, so a join on the tables' keys moves nothing. "
      + 'Rows and sizes are estimated from a sample.',
    content,
    load,
  });
}

function groupCard(group, tables) {
  return card(`Group ${group.id}`, [
    group.isDefault && badge('default'),
    muted(dotted(group.keyType && `${group.keyType} key`, count(group.shardCount, 'shard'),
      group.bytes === undefined ? 'size unknown' : bytes(group.bytes))),
    el('a', { href: `#workers/${group.id}`, 'aria-label': `Shard map of group ${group.id}` }, 'Shard map'),
  ], tableList(tables));
}

function tableList(tables) {
  return new Table({
    key: (table) => table.name,
    columns: [
      { title: 'Table', cell: (table) => code(table.name) },
      { title: 'Placement', cell: (table) => table.key ? ['hashed by ', code(table.key)] : table.placement },
      { title: 'Rows', class: 'right', cell: (table) => table.placement !== 'foreign' && number(table.rows) },
      { title: 'Size', class: 'right', cell: (table) => table.placement !== 'foreign' && bytes(table.bytes) },
      { title: 'Skew', class: 'right', cell: (table) => table.group !== undefined && skewBadge(table.skew) },
    ],
    whenEmpty: el('p', { class: 'muted inset' }, 'It has no tables.'),
  }).show(tables);
}
