// Says whose a transaction is, and who holds the lock that one waits for.

import { el } from '../dom.js';
import { dotted } from '../format.js';

export function owner({ pid, role, application, job, state }) {
  if (pid !== undefined) {
    return dotted(role, application, `pid\u00a0${pid}`);
  }
  if (job !== undefined) {
    return `Job ${job}`;
  }
  return state === 'in-doubt' ? 'A commit in doubt' : "Howdah's own work";
}

/** @param holders a `waitingFor`: ids of transactions, or words for a holder that is none of Howdah's */
export function blockers(holders, transactions, { withSql = false } = {}) {
  return holders.map((id) => {
    const holder = transactions.find((each) => each.id === id);
    return el('p', { class: 'blocker' },
      holder ? [el('a', { href: `#transactions/${id}` }, owner(holder)), withSql && el('code', { class: 'two-lines' }, holder.sql)] : id);
  });
}
