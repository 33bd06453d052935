// A rebalance, which can be started only from its dry run.

import { call, isAdmin } from '../api.js';
import { el, fill } from '../dom.js';
import { bytes, count, number } from '../format.js';
import { Table } from '../table.js';
import { action, card, empty, meter, muted, needsAdmin } from '../widgets.js';

export function rebalanceCard() {
  if (!isAdmin()) {
    return card('Rebalance', null, needsAdmin('A rebalance, and its dry run,'));
  }
  const errors = el('div', {});
  const body = el('div', { id: 'rebalance', 'aria-live': 'polite' },
    el('p', { class: 'muted inset' }, "A rebalance evens out the workers' bytes while reads and writes go on. "
      + 'Its dry run shows the moves, and changes nothing.'));

  async function dryRun() {
    const plan = await call('POST', 'rebalance?dryRun=true');
    fill(body, plan.moves.length === 0
      ? empty('Nothing to move', 'No move would make the workers more even.')
      : [
        sizes(plan.workers),
        routes(plan.moves),
        el('footer', {},
          action('Start rebalance', errors, start, { id: 'start-rebalance', class: 'primary' }),
          muted(`${count(plan.moves.length, 'shard')} and about ${bytes(plan.bytes)} would move. `
            + 'The job plans anew, so its moves may differ.')),
      ]);
  }

  async function start() {
    await call('POST', 'rebalance');
    location.hash = 'jobs';
  }

  return card('Rebalance', action('Dry run', errors, dryRun, { id: 'dry-run' }), errors, body);
}

function sizes(workers) {
  const most = Math.max(...workers.flatMap((worker) => [worker.bytesBefore, worker.bytesAfter]));
  const size = (value) => el('span', { class: 'gauge' }, meter(value / most), bytes(value));
  return new Table({
    columns: [
      { title: 'Worker', cell: (worker) => worker.name },
      { title: 'Now', cell: (worker) => size(worker.bytesBefore) },
      { title: 'Afterwards', cell: (worker) => size(worker.bytesAfter) },
    ],
  }).show(workers);
}

/** There may be thousands of moves, so those with the same group and workers share a row. */
function routes(moves) {
  const sum = (route, member) => route.reduce((total, move) => total + move[member], 0);
  return new Table({
    columns: [
      { title: 'Group', cell: ([move]) => move.group },
      { title: 'From', cell: ([move]) => move.from },
      { title: 'To', cell: ([move]) => move.to },
      {
        title: 'Shards',
        class: 'wide',
        cell: (route) => el('details', {},
          el('summary', {}, count(route.length, 'shard')),
          route.map((move) => move.index).sort((a, b) => a - b).join(', ')),
      },
      { title: 'Rows', class: 'right', cell: (route) => number(sum(route, 'rows')) },
      { title: 'Size', class: 'right', cell: (route) => bytes(sum(route, 'bytes')) },
    ],
  }).show([...Map.groupBy(moves, ({ group, from, to }) => `${group} ${from} ${to}`).values()]);
}
