import { isAdmin, list, remove, roleName } from '../api.js';
import { el } from '../dom.js';
import { duration, moment } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { action, actionsColumn, empty } from '../widgets.js';

export function queriesPage({ isCurrent }) {
  const errors = el('div', {});
  const queries = new Table({
    key: (query) => query.id,
    columns: [
      { title: 'Statement', class: 'wide', cell: (query) => el('pre', { class: 'statement' }, query.sql) },
      { title: 'Started', cell: (query) => moment(query.startedAt) },
      { title: 'Running for', class: 'right', cell: (query) => duration(query.elapsedMs) },
      actionsColumn((query) => action('Cancel', errors, () => remove(`queries/${query.id}`))),
    ],
    whenEmpty: empty('Nothing is running', 'Queries, batches and loads are listed here until they end.'),
  });
  return page({
    title: 'Running queries',
    about: isAdmin()
      ? 'The oldest comes first. A cancelled one fails with SQLSTATE 57014.'
      : `These are the ${roleName() ? 'role' : 'query token'}'s own. To see and cancel all, sign in with the admin token.`,
    content: [errors, el('section', { class: 'card' }, queries.element)],
    load: async () => queries.show(await list('queries')),
    live: true,
    isCurrent,
  });
}
