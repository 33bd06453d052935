// One colocation group's shards, by worker. The bars show skew between workers, and the shades skew between shards.

import { el } from '../dom.js';
import { bytes, count, dotted, number } from '../format.js';
import { Table } from '../table.js';
import { meter, muted } from '../widgets.js';
import { skewBadge } from './skew.js';

const MOST_CELLS = 4096;
const MOST_LARGE_CELLS = 128;
const LARGEST_LISTED = 5;
/** Each shade is for shards of up to so many times the mean shard's bytes. */
const SHADES = [
  { upTo: 0, label: 'empty' },
  { upTo: 0.67, label: 'small' },
  { upTo: 1.5, label: 'near the mean' },
  { upTo: 4, label: 'over 1.5×' },
  { upTo: 16, label: 'over 4×' },
  { upTo: Infinity, label: 'over 16×' },
];

export function shardMap(group) {
  const measured = group.shards.filter((shard) => shard.bytes !== undefined);
  const mean = measured.reduce((sum, shard) => sum + shard.bytes, 0) / measured.length || 1;
  const perCell = Math.ceil(group.shardCount / MOST_CELLS);
  const fullest = Math.max(...group.workers.map((share) => share.bytes ?? 0));
  const byWorker = Map.groupBy(group.shards, (shard) => shard.worker);

  const cell = (shard) => el('i', {
    class: `shade-${SHADES.findIndex(({ upTo }) => shard.bytes <= upTo * mean)}`,
    title: dotted(`Shard ${shard.index}`, count(shard.rows, 'row'), bytes(shard.bytes)),
  });
  const squares = (share) => {
    if (share.shards === 0) {
      return muted('No shards of this group');
    }
    return share.bytes === undefined
      ? muted('Sizes are unknown while a table is locked or the worker is down')
      : el('div', { class: 'shards', role: 'img', 'aria-label': `The shards on ${share.worker}` },
        largestOfEach(byWorker.get(share.worker), perCell).map(cell));
  };
  const lane = (share) => el('div', { class: 'lane' },
    el('div', {},
      el('b', {}, share.worker),
      share.bytes !== undefined && meter(share.bytes / fullest),
      muted(dotted(bytes(share.bytes), count(share.shards, 'shard')))),
    squares(share));

  return el('div', { class: group.shardCount <= MOST_LARGE_CELLS ? 'shard-map few' : 'shard-map' },
    el('p', {}, 'Skew ', skewBadge(group.skew), ' ',
      muted(`The fullest worker over the mean, for ${group.tables.join(', ') || 'no table'}.`)),
    group.workers.map(lane),
    el('div', { class: 'legend' },
      muted(perCell === 1 ? 'A square is a shard:' : `A square is the largest of ${perCell} shards:`),
      SHADES.map(({ label }, i) => el('span', {}, el('i', { class: `shade-${i}` }), label))),
    group.bytes > 0 && el('details', {}, el('summary', {}, 'Largest shards'), largest(group.shards, mean)));
}

function largestOfEach(shards, perCell) {
  return Array.from({ length: Math.ceil(shards.length / perCell) },
    (_, i) => shards.slice(i * perCell, (i + 1) * perCell).reduce((a, b) => b.bytes > a.bytes ? b : a));
}

function largest(shards, mean) {
  return new Table({
    columns: [
      { title: 'Shard', cell: (shard) => shard.index },
      { title: 'Worker', cell: (shard) => shard.worker },
      { title: 'Rows', class: 'right', cell: (shard) => number(shard.rows) },
      { title: 'Size', class: 'right', cell: (shard) => bytes(shard.bytes) },
      { title: 'Over the mean', class: 'right', cell: (shard) => `${(shard.bytes / mean).toFixed(1)}×` },
    ],
  }).show(shards.toSorted((a, b) => b.bytes - a.bytes).slice(0, LARGEST_LISTED));
}
