// What has become of each statement of a run, and the notices that they raised.

import { el } from '../dom.js';
import { capitalized, count } from '../format.js';
import { Table } from '../table.js';
import { badge, code, muted } from '../widgets.js';

const STATES = {
  committed: ['committed', 'good'],
  'rolled-back': ['rolled back', 'warn'],
  uncommitted: ['not committed yet', 'busy'],
  failed: ['failed', 'bad'],
  unknown: ['may have committed', 'bad'],
};
const MOST_LISTED = 200;

/** @param failed whether the run ended in an error */
export function outcomesView(outcomes = [], failed = false) {
  const notices = outcomes.flatMap((outcome, index) =>
    outcome.notices.map((notice) => ({ ...notice, statement: outcomes.length > 1 && index + 1 })));
  const refusedCommit = outcomes.some(({ sql, commandTag }) => commandTag === 'ROLLBACK' && /^(commit|end)\b/i.test(sql));
  return [
    refusedCommit && el('p', { id: 'not-committed', class: 'notice', role: 'alert' },
      el('b', {}, 'COMMIT rolled the transaction back, '), 'because one of its statements had failed. None of its changes is stored.'),
    outcomes.length > 1 && statementList(outcomes, failed),
    notices.length > 0 && el('ul', { id: 'notices', tabindex: 0, 'aria-label': 'Notices' }, notices.map(noticeLine)),
  ];
}

function statementList(outcomes, failed) {
  const tally = [...Map.groupBy(outcomes, ({ state }) => state)]
    .map(([state, alike]) => [' ', badge(`${alike.length} ${STATES[state][0]}`, STATES[state][1])]);
  const table = new Table({
    columns: [
      { title: '#', cell: ({ number }) => muted(number) },
      { title: 'Statement', class: 'widest', cell: ({ sql }) => el('code', { class: 'one-line', title: sql }, sql) },
      { title: 'Command tag', cell: ({ commandTag }) => commandTag && code(commandTag) },
      { title: 'Outcome', cell: ({ state }) => badge(...STATES[state]) },
    ],
  }).show(outcomes.map((outcome, index) => ({ ...outcome, number: index + 1 })).slice(-MOST_LISTED));
  const hidesRows = outcomes.slice(0, -1).some(({ sql }) => /^(select|with|table|values|show|fetch|explain)\b|\breturning\b/i.test(sql));
  return el('details', { id: 'outcomes', open: true },
    el('summary', {}, el('b', {}, count(outcomes.length, 'statement')), tally, ' ', muted([
      outcomes.length > MOST_LISTED && `The last ${MOST_LISTED} are listed. `,
      failed ? 'Nothing after the error ran.' : hidesRows && "Only the last one's rows are shown.",
    ])),
    table);
}

function noticeLine({ severity, message, detail, hint, statement }) {
  return el('li', {},
    badge(severity, severity === 'WARNING' ? 'warn' : ''), ' ', message,
    [detail, hint].filter(Boolean).map((more) => [' ', muted(capitalized(more))]),
    statement && [' ', muted(`(statement ${statement})`)]);
}
