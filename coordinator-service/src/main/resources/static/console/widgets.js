// The small parts that every page is made of.

import { el, fill } from './dom.js';
import { capitalized, dotted } from './format.js';
import { changeToken } from './tab.js';

/** @param tone good, warn, bad or busy; neutral if left out */
export const badge = (text, tone = '') => el('span', { class: `badge ${tone}` }, text);

export const code = (text) => el('code', {}, text);

export const muted = (text) => el('span', { class: 'muted' }, text);

/** A double click and a held key each press it once. Its work may be over, or another row's button in its place, by the second. */
export const button = (label, onPress, attributes = {}) => el('button', {
  type: 'button',
  onclick: (event) => event.detail > 1 || onPress(),
  onkeydown: (event) => event.repeat && event.key === 'Enter' && event.preventDefault(),
  ...attributes,
}, label);

export const empty = (title, ...advice) =>
  el('div', { class: 'empty' }, el('strong', {}, title), el('p', {}, advice));

export const card = (title, controls, ...content) =>
  el('section', { class: 'card' }, el('header', {}, el('h2', {}, title), controls), content);

/** A table's last column, whose buttons stay in view however narrow the window is. */
export const actionsColumn = (cell) => ({ title: el('span', { class: 'unseen' }, 'Actions'), class: 'actions', cell });

/** A bar that is filled to a share from 0 to 1. It only repeats a figure that stands beside it. */
export const meter = (share, tone = '') =>
  el('span', { class: `meter ${tone}`, 'aria-hidden': 'true' }, el('i', { style: { width: `${100 * share || 0}%` } }));

export const needsAdmin = (action) =>
  el('p', { class: 'notice needs-admin' },
    `${action} needs the admin token. You are signed in with the query token. `,
    button('Sign in with another token', changeToken, { class: 'link' }));

/** @param place shows where in the SQL the error is */
export function problem(error, place) {
  return el('div', { class: 'problem', role: 'alert' },
    el('strong', {}, error.detail ?? error.message),
    place,
    error.errorDetail && el('p', {}, el('b', {}, 'Detail: '), error.errorDetail),
    error.hint && el('p', {}, el('b', {}, 'Hint: '), capitalized(error.hint)),
    error.sqlState && el('small', {}, dotted(`SQLSTATE ${error.sqlState}`, error.node && `on ${error.node}`)),
    error.status === 401 && el('p', {}, button('Sign in again', changeToken)));
}

/** A button that ignores presses while its work runs, and shows a failure in `errors`. */
export function action(label, errors, work, attributes) {
  const control = button(label, async () => {
    // A button that is really disabled would lose the keyboard's focus.
    if (control.ariaDisabled) {
      return;
    }
    control.ariaDisabled = 'true';
    fill(errors);
    try {
      await work();
    } catch (error) {
      fill(errors, problem(error));
    } finally {
      control.ariaDisabled = null;
    }
  }, attributes);
  return control;
}
