// A chart of lines over time, from zero up. A missing value breaks its line.

import { el, svg } from '../dom.js';
import { card, muted } from '../widgets.js';

const LEVELS = 4;
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

/**
 * @param lines each has a `label`, a `tone`, and the `member` of a point that it draws
 * @param span how many milliseconds it shows, up to the last point
 */
export function chart({ title, points, span, lines, format }) {
  const end = points.at(-1).at;
  const top = LEVELS * roundStep(Math.max(0, ...points.flatMap((point) => lines.map(({ member }) => point[member] ?? 0))) / LEVELS);
  const place = (point, member) => `${(100 - 100 * (end - point.at) / span).toFixed(2)},${(100 - 100 * point[member] / top).toFixed(2)}`;
  // The empty stroke after a move makes a lone value a dot.
  const path = (member) => points
    .map((point, i) => point[member] === undefined ? ''
      : points[i - 1]?.[member] === undefined ? `M${place(point, member)}h0` : `L${place(point, member)}`)
    .join('');
  const key = ({ label, tone, member }) => {
    const value = points.at(-1)[member];
    return el('span', { class: `key ${tone}` }, el('i', {}), muted(`${label} `), el('b', {}, value === undefined ? '–' : format(value)));
  };
  return card(title, lines.map(key), el('div', { class: 'chart', role: 'img', 'aria-label': `${title} over time` },
    el('div', { class: 'plot' },
      Array.from({ length: LEVELS + 1 }, (_, i) =>
        el('div', { class: 'level', style: { bottom: `${100 * i / LEVELS}%` } }, el('span', {}, format(top * i / LEVELS)))),
      svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' },
        lines.toReversed().map(({ tone, member }) => svg('path', { class: tone, d: path(member) })))),
    el('div', { class: 'times' }, [1, 0.5, 0].map((share) => el('span', {}, CLOCK.format(end - share * span))))));
}

/** The least of 1, 2, 5, 10, 20 and so on that is no less. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least || 1));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}
