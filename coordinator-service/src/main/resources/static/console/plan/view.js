// A plan under the editor: its picture, beside all that is known of the selected stage.

import { el, fill } from '../dom.js';
import { capitalized, count, dotted, duration } from '../format.js';
import { badge, muted } from '../widgets.js';
import { picture } from './picture.js';
import { actualRows, estimatedRows, MOVEMENTS, tableOf, title } from './words.js';

/** @param plan the one object of EXPLAIN's JSON */
export function planView(plan) {
  const stages = plan.Stages ?? [catalogStage(plan)];
  const ran = 'Execution Time' in plan;
  const slowest = stages.reduce((a, b) => b['Actual Time'] > a['Actual Time'] ? b : a);
  const aside = el('aside', { tabindex: 0, 'aria-label': 'Selected stage' }, details(slowest));
  return el('div', { class: 'plan' },
    el('header', {},
      el('h2', {}, 'Plan'),
      badge(plan.Kind, 'busy'),
      muted(dotted(
        count(stages.length, 'stage'),
        ran ? `planned in ${duration(plan['Planning Time'])}` : 'not run',
        ran && `ran in ${duration(plan['Execution Time'])}, and rolled back`)),
      plan.Notes?.map((note) => el('p', {}, capitalized(note))),
      legend(stages)),
    el('div', { class: 'canvas' }, picture(stages, slowest, (stage) => fill(aside, details(stage)))),
    aside);
}

/** Explains the picture's words for rows that go from worker to worker. */
function legend(stages) {
  return ['broadcast', 'repartition']
    .filter((movement) => stages.some((stage) => stage.Output.Movement === movement))
    .map((movement) => el('p', { class: 'legend-line' }, badge(movement, 'warn'), ' ', MOVEMENTS[movement]));
}

/** For a statement that needs no worker, EXPLAIN gives PostgreSQL's own plan. */
function catalogStage(plan) {
  return {
    Id: 1,
    Role: plan.Plan?.Operation?.toLowerCase() ?? 'read',
    Servers: ['catalog'],
    Tasks: 1,
    Exact: true,
    Inputs: [],
    Output: { Movement: 'result' },
    'Planned On': 'catalog',
    'Server Plan': plan,
    'Actual Rows': actualRows(plan.Plan),
    'Actual Time': plan['Execution Time'],
  };
}

function details(stage) {
  const fact = (name, value) => value ? [el('dt', {}, name), el('dd', {}, value)] : null;
  const sql = (text) => text && el('pre', {}, text);
  const serverPlan = stage['Server Plan']?.Plan;
  return [
    el('h3', {}, `Stage ${stage.Id}: ${title(stage)}`),
    el('dl', {},
      fact('Runs', `${count(stage['Actual Tasks'] ?? stage.Tasks, 'task')} on ${stage.Servers.join(', ')}`),
      fact('Repeats', stage.Repeats && 'Until enough rows are locked'),
      fact(`Its rows: ${stage.Output.Movement}`, MOVEMENTS[stage.Output.Movement]),
      fact('Why they move', capitalized(stage.Output.Why ?? '')),
      fact('Sorted merge', stage.Merge && `${capitalized(stage.Merge)}, compared by the ${stage['Compared By']}`),
      fact(`Plan on ${stage['Planned On']}`, serverPlan && el('ul', { class: 'tree' }, branch(serverPlan))),
      fact('SQL', sql(stage.SQL)),
      Object.entries(stage['Segment SQL'] ?? {}).map(([server, text]) => fact(`SQL on ${server}`, sql(text)))),
  ];
}

function branch(node) {
  const rows = node['Actual Rows'] === undefined
    ? `~${count(estimatedRows(node), 'row')}`
    : count(actualRows(node), 'row');
  return el('li', {},
    node['Node Type'] === 'ModifyTable' ? node.Operation : node['Node Type'],
    node['Relation Name'] && ` on ${tableOf(node) ?? "an earlier stage's rows"}`, ' ', muted(rows),
    node.Plans && el('ul', {}, node.Plans.map(branch)));
}
