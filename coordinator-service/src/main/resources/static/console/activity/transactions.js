// The open transactions, with who waits for whom.

import { isAdmin, list, remove } from '../api.js';
import { el } from '../dom.js';
import { count, moment } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { action, actionsColumn, badge, empty, muted, needsAdmin } from '../widgets.js';
import { blockers, owner } from './blockers.js';

const TONES = { waiting: 'warn', 'in-doubt': 'bad' };

/** @param argument the id of a transaction to point out */
export function transactionsPage({ argument, isCurrent }) {
  const errors = el('div', {});
  let all = [];

  async function end(transaction) {
    if (confirm(`Roll back the transaction of ${owner(transaction)}, and end its session?`)) {
      await remove(`transactions/${transaction.id}`);
    }
  }

  function state({ id, state: name, activity }) {
    const waiters = all.filter((other) => other.waitingFor.includes(id)).length;
    return [
      badge(name, TONES[name]),
      activity && el('p', {}, muted(activity)),
      waiters > 0 && el('p', { class: 'failure' }, `blocks ${count(waiters, 'other')}`),
    ];
  }

  const table = new Table({
    key: ({ id }) => id,
    columns: [
      {
        title: 'Owner',
        class: 'wraps',
        cell: (each) => [el('b', {}, owner(each)), el('p', {}, muted(`since ${moment(each.startedAt)}`))],
      },
      { title: 'State', cell: state },
      {
        title: 'Latest SQL',
        class: 'wide',
        cell: ({ sql, servers }) => [
          sql && el('pre', { class: 'statement' }, sql),
          servers.length > 0 && el('p', {}, muted(`on ${servers.join(', ')}`)),
        ],
      },
      { title: 'Waits for', class: 'wraps', cell: ({ waitingFor }) => blockers(waitingFor, all) },
      actionsColumn((each) => isAdmin() && each.pid !== undefined && action('End', errors, () => end(each))),
    ],
    whenEmpty: empty('No transaction is open', 'Each is listed here until it commits or rolls back.'),
  });

  async function load() {
    all = await list('transactions');
    table.show(all).querySelectorAll('tbody tr').forEach((row) => row.classList.toggle('sought', row.dataset.key === argument));
  }

  return page({
    title: 'Transactions',
    about: 'The oldest comes first. Ending one rolls it back, and ends its session with SQLSTATE 57P01.',
    content: [!isAdmin() && needsAdmin('Ending a transaction'), errors, el('section', { class: 'card transactions' }, table.element)],
    load,
    live: true,
    isCurrent,
  });
}
