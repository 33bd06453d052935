// Calls, time and rows for each shape of statement, and for the busiest keys.

import { call, isAdmin } from '../api.js';
import { el, fill } from '../dom.js';
import { bytes, dotted, duration, moment, number } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { action, card, code, empty, meter, muted, needsAdmin } from '../widgets.js';
import { missingNotice } from './missing.js';

const MOST_LISTED = 100;
const SORTS = {
  time: 'Most time in all',
  mean: 'Slowest on average',
  max: 'Slowest call',
  calls: 'Most calls',
  rows: 'Most rows',
  bytes: 'Most bytes moved',
  errors: 'Most errors',
};

export const statementsPage = () => statisticsPage({
  path: 'statements',
  title: 'Statements',
  about: `Statements that differ only in their constants count as one. ${
    isAdmin() ? 'The figures are over all coordinators.' : 'These are your own. The admin token sees all.'}`,
  subject: {
    title: 'Statement',
    class: 'wide',
    cell: (item) => [el('pre', { class: 'statement' }, item.statement), notes(item, item.role)],
  },
  whenEmpty: empty('No statements yet', 'Each is counted when it ends.'),
});

export function tenantsPage() {
  const heading = { title: 'Tenants', about: 'The busiest distribution keys, counted from the statements that name one key.' };
  if (!isAdmin()) {
    return page({ ...heading, content: needsAdmin("A key's value is data, so this list"), load() {} });
  }
  return statisticsPage({
    ...heading,
    path: 'tenants',
    subject: {
      title: 'Key',
      class: 'wide',
      cell: (item) => [
        el('b', {}, code(item.key)), ' in ', el('a', { href: `#workers/${item.group}` }, `group ${item.group}`),
        item.worker && `, on ${item.worker}`,
        el('p', { class: 'one-line muted', title: item.tables.join(', ') }, `The group has ${item.tables.join(', ') || 'no table'}`),
        notes(item),
      ],
    },
    whenEmpty: empty('No keys yet', 'A statement counts for a key if it runs on that key’s worker alone.'),
  });
}

function notes({ plans, since }, first) {
  const kinds = Object.entries(plans).filter(([kind]) => kind !== 'other');
  const named = kinds.map(([kind, calls]) => `${kind.replaceAll('_', ' ')}${kinds.length > 1 ? ` ${number(calls)}×` : ''}`);
  return el('p', { title: `Counted since ${moment(since)}` }, muted(dotted(first, named.length > 0 && `plan: ${named.join(', ')}`)));
}

function statisticsPage({ path, title, about, subject, whenEmpty }) {
  const errors = el('div', {});
  const warning = el('div', {});
  const body = el('div', { class: 'statistics' });
  const sort = el('select', { id: 'sort', 'aria-label': 'Order', onchange: () => view.refresh() },
    Object.entries(SORTS).map(([value, label]) => el('option', { value }, label)));

  async function load() {
    const wanted = sort.value;
    const reply = await call('GET', `${path}?sort=${wanted}&limit=${MOST_LISTED}`);
    if (wanted === sort.value) {
      fill(warning, missingNotice(reply));
      fill(body, figures(reply.items, subject, whenEmpty));
    }
  }

  async function reset() {
    if (confirm(`Erase the figures of all ${path}, for everyone?`)) {
      await call('DELETE', path);
      await view.refresh();
    }
  }

  const controls = [sort, isAdmin() && action('Reset', errors, reset, { id: 'reset' })];
  const view = page({ title, about, content: [errors, warning, card(`The top ${MOST_LISTED}`, controls, body)], load });
  return view;
}

function figures(items, subject, whenEmpty) {
  const most = Math.max(...items.map((item) => item.totalMs));
  const right = (title, cell) => ({ title, class: 'right', cell });
  return new Table({
    columns: [
      subject,
      right('Time', (item) => el('span', { class: 'share' }, duration(item.totalMs), meter(item.totalMs / most))),
      right('Calls', (item) => number(item.calls)),
      right('Mean', (item) => duration(item.meanMs)),
      right('Slowest', (item) => duration(item.maxMs)),
      right('Rows', (item) => number(item.rows)),
      right('Moved', (item) => bytes(item.bytesMoved)),
      right('Errors', (item) => el('span', { class: item.errors > 0 ? 'failure' : null }, number(item.errors))),
    ],
    whenEmpty,
  }).show(items);
}
