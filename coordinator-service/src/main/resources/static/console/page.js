// The frame of a page that shows what it loads from the coordinator.

import { el, fill } from './dom.js';
import { action, problem } from './widgets.js';

const POLL_MILLIS = 1000;

/**
 * `load` fills `content`. A `live` page calls it every second, while `isCurrent` says that the page is still the one
 * shown. Others call it on request, since they make the servers sample tables or log in to segments.
 */
export function page({ title, about, content, load, live = false, isCurrent }) {
  const errors = el('div', {});
  const loading = el('p', { class: 'loading', role: 'status' }, 'Loading…');
  const body = el('div', { class: 'stack', hidden: true }, content);

  async function refresh() {
    try {
      await load();
      fill(errors);
      body.hidden = false;
      body.classList.remove('stale');
    } catch (error) {
      const shown = problem(error);
      if (!shown.isEqualNode(errors.firstChild)) {
        fill(errors, shown);
      }
      body.classList.add('stale');
    }
    loading.remove();
  }

  async function poll() {
    do {
      if (!document.hidden) {
        await refresh();
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLIS));
    } while (isCurrent());
  }

  (live ? poll : refresh)();
  const element = el('div', { class: 'page stack' },
    el('header', {},
      el('div', {}, el('h1', {}, title), el('p', {}, about)),
      live ? el('span', { class: 'muted' }, 'Updates every second') : action('Refresh', errors, refresh)),
    errors, loading, body);
  return { element, refresh };
}
