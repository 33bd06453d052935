// Saves the rows that the page holds. To ask the coordinator for the file would run the statement again, writes and all.

import { el } from '../dom.js';
import { isNumber } from './result.js';

const BOM = '\uFEFF';
const FORMULA = /^[=+\-@\t\r\n]/;
/** How many significant digits a spreadsheet keeps of a number. */
const KEPT_DIGITS = 15;
const TEXT = { type: 'text' };

const quoted = (value) => `"${value.replaceAll('"', '""')}"`;
const exact = (value, column) => isNumber(column) ? value : quoted(value);

/** Every value as it is. NULL is an empty field, and the empty string two quotes. */
export const downloadExact = (result) => save('result.csv', csv(result, exact));

/** As the API's `spreadsheet=true` writes it. */
export const downloadForSpreadsheets = (result) => save('result-for-spreadsheets.csv',
  BOM + csv(result, (value, column) => isMisread(value, column) ? quoted(`'${value}`) : exact(value, column)));

function csv({ columns, rows }, field) {
  const header = columns.map(({ name }) => field(name, TEXT)).join(',');
  const lines = rows.map((row) => row.map((value, i) => value === null ? '' : field(value, columns[i])).join(','));
  return [header, ...lines, ''].join('\n');
}

function isMisread(value, column) {
  return isNumber(column) ? !column.type.startsWith('float') && losesDigits(value) : FORMULA.test(value) || losesDigits(value);
}

function losesDigits(value) {
  const [, whole, fraction = ''] = /^-?(\d*)(?:\.(\d*))?$/.exec(value) ?? [];
  if (whole === undefined) {
    return false;
  }
  const last = [...fraction].findLastIndex((digit) => digit !== '0');
  return /^0\d/.test(value) || (whole + fraction.slice(0, last + 1)).replace(/^0+/, '').length > KEPT_DIGITS;
}

function save(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  el('a', { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
