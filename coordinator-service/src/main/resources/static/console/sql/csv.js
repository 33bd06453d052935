// Saves the rows that the page holds, as the API's `spreadsheet=true` writes them. To ask the coordinator for the file
// would run the statement again, writes and all.

import { el } from '../dom.js';
import { isNumber } from './result.js';

const BOM = '\uFEFF';
const FORMULA = /^[=+\-@\t\r\n]/;

export function download({ columns, rows }) {
  const numeric = columns.map(isNumber);
  const header = columns.map(({ name }) => text(name));
  const lines = rows.map((row) => row.map((value, i) => value === null || numeric[i] ? value : text(value)).join(','));
  const url = URL.createObjectURL(new Blob([BOM, [header.join(','), ...lines, ''].join('\n')], { type: 'text/csv' }));
  el('a', { href: url, download: 'result.csv' }).click();
  URL.revokeObjectURL(url);
}

function text(value) {
  return `"${FORMULA.test(value) ? "'" : ''}${value.replaceAll('"', '""')}"`;
}
