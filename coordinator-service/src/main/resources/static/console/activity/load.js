// Charts of the whole cluster's throughput and latency.

import { call } from '../api.js';
import { el, fill } from '../dom.js';
import { duration } from '../format.js';
import { page } from '../page.js';
import { chart } from './chart.js';
import { missingNotice } from './missing.js';
import { Samples, SPAN_MILLIS } from './samples.js';

const SHORTEST_SPAN_MILLIS = 60_000;
const RATE = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** They outlast a look at another page. */
const samples = new Samples();

export function loadPage({ isCurrent }) {
  const content = el('div', { class: 'stack' });

  async function load() {
    const totals = await call('GET', 'statements/totals');
    samples.add(totals);
    const { points } = samples;
    const span = Math.min(SPAN_MILLIS, Math.max(SHORTEST_SPAN_MILLIS, points.at(-1).at - points[0].at));
    fill(content,
      missingNotice(totals),
      chart({
        title: 'Statements a second',
        points,
        span,
        lines: [{ label: 'all', tone: 'busy', member: 'calls' }, { label: 'failed', tone: 'bad', member: 'errors' }],
        format: RATE.format,
      }),
      chart({
        title: 'Latency',
        points,
        span,
        lines: [
          { label: 'median', tone: 'busy', member: 'median' },
          { label: 'mean', tone: 'plain', member: 'mean' },
          { label: '99th percentile', tone: 'warn', member: 'p99' },
        ],
        format: duration,
      }));
  }

  return page({
    title: 'Charts',
    about: 'Throughput and latency over all coordinators, measured while this page is shown. A statement counts when it ends, '
      + 'and percentiles are estimated from a histogram.',
    content,
    load,
    live: true,
    isCurrent,
  });
}
