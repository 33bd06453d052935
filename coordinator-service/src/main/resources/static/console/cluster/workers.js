// The workers, and the map of one colocation group's shards on them.

import { call, list } from '../api.js';
import { el, fill } from '../dom.js';
import { bytes, count, dotted, number } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { badge, card, code, empty, muted, problem } from '../widgets.js';
import { rebalanceCard } from './rebalance.js';
import { shardMap } from './shard-map.js';

const TONES = { active: 'good', joining: 'busy', draining: 'warn' };

/** @param argument the id of the group to map; the largest if there is no such group */
export function workersPage({ argument }) {
  const workers = new Table({
    key: (worker) => worker.name,
    columns: [
      { title: 'Worker', cell: (worker) => el('b', {}, worker.name) },
      { title: 'Address', cell: (worker) => code(worker.address) },
      {
        title: 'State',
        cell: (worker) => [badge(worker.state, TONES[worker.state]), ' ', !worker.reachable && badge('unreachable', 'bad')],
      },
      { title: 'Shards', class: 'right', cell: (worker) => number(worker.shards) },
      { title: 'Rows', class: 'right', cell: (worker) => number(worker.rows) },
      { title: 'Size', class: 'right', cell: (worker) => bytes(worker.bytes) },
    ],
    whenEmpty: empty('No workers', 'Add one with ', code('howdah workers add NAME HOST:PORT'), '.'),
  });
  const choice = el('select', {
    'aria-label': 'Colocation group',
    onchange: () => {
      history.replaceState(null, '', `#workers/${choice.value}`);
      drawMap();
    },
  });
  const map = el('div', {});

  async function drawMap() {
    const id = choice.value;
    const content = await call('GET', `colocation-groups/${id}`).then(shardMap, problem);
    if (id === choice.value) {
      fill(map, content);
    }
  }

  async function load() {
    const [members, groups] = await Promise.all([list('workers'), list('colocation-groups')]);
    workers.show(members);
    const wanted = choice.value || argument;
    fill(choice, groups.toSorted((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0)).map(({ id, tables, bytes: size }) =>
      el('option', { value: id, selected: String(id) === wanted },
        dotted(`Group ${id}`, count(tables.length, 'table'), bytes(size)))));
    choice.hidden = groups.length === 0;
    if (groups.length === 0) {
      fill(map, empty('No shards yet', 'Create a table with ', code('DISTRIBUTED BY (key)'), '.'));
    } else {
      await drawMap();
    }
  }

  return page({
    title: 'Workers and shards',
    about: 'Rows and sizes are estimated from a sample, and leave out indexes and reference tables.',
    content: [el('section', { class: 'card' }, workers.element), card('Shard map', choice, map), rebalanceCard()],
    load,
  });
}
