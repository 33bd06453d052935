// Each foreign table's segments, with their health.

import { list } from '../api.js';
import { el, fill } from '../dom.js';
import { count, dotted } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { badge, card, code, empty, muted, problem } from '../widgets.js';

/** A check can wait long for a segment that is down, and a browser has only six connections to the coordinator. */
const CHECKS_AT_ONCE = 3;

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

export function foreignPage({ isCurrent }) {
  const content = el('div', { class: 'stack' });
  let unchecked = [];

  async function checkInTurn() {
    while (unchecked.length > 0 && isCurrent()) {
      await unchecked.shift()();
    }
  }

  async function load() {
    const [tables, servers] = await Promise.all([list('foreign-tables'), list('foreign-servers')]);
    const byName = new Map(servers.map((server) => [server.name, server]));
    const cards = tables.map((table) => tableCard(table, byName));
    fill(content, cards.map(({ element }) => element), tables.length === 0 && el('section', { class: 'card' },
      empty('No foreign tables', 'One reads the same table in many PostgreSQL servers. Start with ',
        code('CREATE SERVER'), ' and ', code('CREATE FOREIGN TABLE'), '.')));
    unchecked = cards.map(({ check }) => check);
    Array.from({ length: CHECKS_AT_ONCE }, checkInTurn);
  }

  return page({
    title: 'Foreign segments',
    about: 'A segment is healthy if a worker could just now log in to it, and found the declared columns.',
    content,
    load,
  });
}

function tableCard(table, servers) {
  const verdict = el('span', {});
  const body = el('div', {}, el('p', { class: 'loading' }, `Checking ${count(table.segments.length, 'segment')}…`));

  async function check() {
    try {
      const name = encodeURIComponent(`${quoted(table.schema)}.${quoted(table.name)}`);
      const segments = await list(`foreign-tables/${name}/segments`);
      const healthy = segments.filter((segment) => segment.healthy).length;
      fill(verdict, badge(`${healthy} of ${segments.length} healthy`, healthy === segments.length ? 'good' : 'bad'));
      fill(body, segmentList(segments, servers));
    } catch (error) {
      fill(body, problem(error));
    }
  }

  return { element: card(`${table.schema}.${table.name}`, verdict, body), check };
}

function segmentList(segments, servers) {
  const address = ({ host = '', port = 5432, dbname } = {}) => `${host}:${port}${dbname ? `/${dbname}` : ''}`;
  return new Table({
    key: (segment) => segment.server,
    columns: [
      { title: 'Server', cell: (segment) => el('b', {}, segment.server) },
      { title: 'Address', cell: (segment) => code(address(servers.get(segment.server))) },
      { title: 'Table there', cell: (segment) => code(`${segment.schemaName}.${segment.tableName}`) },
      {
        title: 'Health',
        class: 'wide',
        cell: (segment) => segment.healthy
          ? badge('healthy', 'good')
          : [badge('failing', 'bad'), el('p', {}, muted(dotted(segment.sqlState, segment.error)))],
      },
    ],
  }).show(segments);
}
