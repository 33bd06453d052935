import { el } from '../dom.js';
import { count } from '../format.js';

/** For a reply that sums over the coordinators. */
export const missingNotice = ({ missingCoordinators: missing }) => missing > 0
  && el('p', { class: 'notice', role: 'status' }, `${count(missing, 'coordinator')} did not answer, so these figures are too low.`);
