// What the SQL page shows before anything has run.

import { el } from '../dom.js';
import { button } from '../widgets.js';

/** It needs no table and no privilege, and changes nothing. */
export const FIRST_TEXT = `-- Ctrl+Enter runs the selection, or else all of the text.
SELECT current_user AS you, now() AS at, version();`;

const EXAMPLE = `CREATE TABLE IF NOT EXISTS example_events (tenant_id int, kind text, amount int) DISTRIBUTED BY (tenant_id);
INSERT INTO example_events
SELECT n % 100, (ARRAY['view', 'click', 'order'])[1 + n % 3], n % 50 FROM generate_series(1, 10000) n;
SELECT kind, count(*) AS events, sum(amount) AS total FROM example_events GROUP BY kind ORDER BY kind;`;

/** @param onRun gets the example's SQL */
export function welcome(onRun) {
  return el('div', { class: 'examples' },
    el('strong', {}, 'Nothing has run yet'),
    el('p', { class: 'muted' }, 'Run the text above, browse the ', el('a', { href: '#schema' }, 'schema'), ', or try the example.'),
    el('section', { class: 'card' },
      el('div', {},
        el('b', {}, 'Spread a table over the workers'),
        el('p', { class: 'muted' }, 'Creates the table example_events, adds 10,000 rows for 100 tenants, and sums them up.')),
      button('Run the example', () => onRun(EXAMPLE), { id: 'example' })));
}
