// Draws a plan: a box for each stage, and arrows that say how its rows move on.

import { el, px, svg } from '../dom.js';
import { bytes, count, dotted, duration } from '../format.js';
import { button, meter } from '../widgets.js';
import { BOX, layOut } from './layout.js';
import { planNodes, tableOf, title } from './words.js';

const CLIENT = 'client';
const CLIENT_HEIGHT = 30;
const LABELS = { keep: 'kept in place', return: "to each row's server", single: 'to one server' };
const COSTLY = new Set(['broadcast', 'repartition']);

/** @param stages as EXPLAIN's JSON has them */
export function picture(stages, selected, onSelect) {
  const nodes = stages.map((stage) => ({ id: stage.Id, readers: readers(stage) }));
  const answers = nodes.some((node) => node.readers.includes(CLIENT));
  const { width, height, corners, edges } = layOut(answers ? [...nodes, { id: CLIENT, readers: [] }] : nodes);
  const place = (id, top = 0) =>
    ({ left: px(corners.get(id).x), top: px(corners.get(id).y + top), width: px(BOX.width) });
  const totalTime = stages.reduce((sum, stage) => sum + (stage['Actual Time'] ?? 0), 0);

  const boxes = stages.map((stage) => {
    const box = button(content(stage, totalTime), () => {
      boxes.forEach((other) => other.ariaPressed = String(other === box));
      onSelect(stage);
    }, {
      class: 'stage',
      'aria-pressed': String(stage === selected),
      style: { ...place(stage.Id), height: px(BOX.height) },
    });
    return box;
  });
  const onlyClientIsLast = answers && nodes.every((node) => node.readers.length > 0);
  const usedHeight = onlyClientIsLast ? height - BOX.height + CLIENT_HEIGHT : height;
  return el('div', { class: 'picture', style: { width: px(width), height: px(usedHeight) } },
    svg('svg', { width, height: usedHeight, 'aria-hidden': 'true' }, edges.map(arrow)),
    stages.map((stage, i) => [
      boxes[i],
      nodes[i].readers.length > 0 && el('div', { class: 'flow', style: place(stage.Id, BOX.height) }, flow(stage)),
    ]),
    answers && el('div', { class: 'client', style: place(CLIENT) }, el('span', {}, 'Client')));
}

function readers({ Id, Output }) {
  return Output.Movement === 'result' ? [CLIENT] : Output.Readers.filter((reader) => reader > Id);
}

function content(stage, totalTime) {
  const time = stage['Actual Time'];
  const names = [...new Set(planNodes(stage['Server Plan']?.Plan).flatMap((node) => tableOf(node) ?? []))];
  const reads = [...names, ...stage.Inputs.map((id) => `stage ${id}`)].join(', ');
  const servers = stage.Servers.length === 1
    ? stage.Servers[0]
    : count(stage.Servers.length, stage['Segment SQL'] ? 'segment' : 'server');
  return [
    el('span', { class: 'line' },
      el('b', {}, `${stage.Id}. ${title(stage)}`),
      el('span', { class: 'muted' }, stage.Exact ? servers : `up to ${servers}`)),
    el('span', { class: 'reads', title: reads }, reads),
    time === undefined
      ? el('span', { class: 'muted' }, count(stage.Tasks, 'task'))
      : [
        el('span', { class: 'line' }, el('span', {}, count(stage['Actual Rows'], 'row')), el('span', {}, duration(time))),
        meter(time / totalTime),
      ],
  ];
}

function flow(stage) {
  const { Movement } = stage.Output;
  const size = stage['Actual Bytes'];
  return el('span', { class: COSTLY.has(Movement) ? 'costly' : null },
    dotted(LABELS[Movement] ?? Movement, size > 0 && bytes(size)));
}

function arrow([start, ...points]) {
  let previous = start;
  let path = `M${start.x},${start.y}`;
  for (const point of points) {
    // The line runs straight down behind its label, and bends below it.
    const bend = previous.y + 0.5 * (point.y - previous.y);
    const level = previous.y + 0.72 * (point.y - previous.y);
    path += `V${bend}C${previous.x},${level} ${point.x},${bend} ${point.x},${point.y - 6}v5`;
    previous = point;
  }
  return [svg('path', { d: path }), svg('path', { class: 'tip', d: `M${previous.x},${previous.y}l-4,-7h8z` })];
}
