// A placement for each local table, and the SQL that makes it so.

import { call } from '../api.js';
import { el, fill } from '../dom.js';
import { bytes } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { badge, card, code, empty, muted } from '../widgets.js';

export function advicePage() {
  const key = el('input', { id: 'tenant-column', placeholder: 'the one that most tables have', spellcheck: false });
  const proposal = el('div', { class: 'stack' });

  async function load() {
    const advice = await call('GET', key.value ? `advice?key=${encodeURIComponent(key.value)}` : 'advice');
    fill(proposal, advice.tables.length === 0
      ? el('section', { class: 'card' }, empty('No local tables', 'Load a schema, and come back.'))
      : [
        card(advice.key ? `By ${advice.key}` : 'No tenant column was found', null, tableList(advice.tables)),
        card('SQL', null, el('pre', { id: 'advice-sql', class: 'inset' }, advice.sql)),
      ]);
  }

  return page({
    title: 'Advice',
    about: 'A placement for each local table. Nothing changes until you run the SQL.',
    content: [el('label', {}, 'Tenant column ', key, muted(' Then refresh.')), proposal],
    load,
  });
}

function tableList(tables) {
  return new Table({
    columns: [
      { title: 'Table', cell: (table) => table.name },
      { title: 'Placement', cell: (table) => [badge(table.placement), ' ', table.key && code(table.key)] },
      { title: 'Size', class: 'right', cell: (table) => bytes(table.bytes) },
      {
        title: 'Notes',
        class: 'wide',
        cell: (table) => [
          muted(table.reason),
          table.costs.map((cost) => el('div', {}, `Costs a second server: ${cost.constraint}. ${cost.remedy}`)),
          table.refusals.map((refusal) => el('div', {}, `Refused: ${refusal}.`)),
        ],
      },
    ],
  }).show(tables);
}
