// What the picture calls a stage and a movement, and how many rows a server's plan handled.

import { capitalized } from '../format.js';

export const MOVEMENTS = {
  broadcast: 'Every worker that reads these rows gets a copy of all of them.',
  repartition: 'Each row goes to the one worker that owns the hash of its new key, so that equal keys meet.',
  gather: 'All rows go to the catalog, which does the next stage alone.',
  keep: 'The rows stay on their server for a later stage.',
  return: 'Each row goes back to the server that stores it.',
  single: 'All rows go to one server.',
  step: 'The rows go to the coordinator, which writes them one by one.',
  result: 'The rows go to the client.',
};

/** In the order that SQL does them. */
const WORK = [
  ['join', /Join$|^Nested Loop$/],
  ['aggregate', /^(Aggregate|Group)$/],
  ['window', /^WindowAgg$/],
  ['sort', /Sort$/],
];

/** The tables that hold earlier stages' rows while a statement runs. */
const INPUT = /^i\d+_[0-9a-f]{16,}/;

/** The name of the user's table that a node reads or writes, if any. */
export const tableOf = (node) => INPUT.test(node['Relation Name']) ? undefined : node['Relation Name'];

/** A server's plan node, and all below it. */
export const planNodes = (node) => node ? [node, ...(node.Plans ?? []).flatMap(planNodes)] : [];

/** EXPLAIN's role `read` says only that a stage writes nothing. Its server's plan says what it does. */
export function title(stage) {
  const nodes = planNodes(stage['Server Plan']?.Plan);
  const has = (types) => nodes.some((node) => types.test(node['Node Type']));
  const work = stage.Role === 'read' ? WORK.filter(([, types]) => has(types)).map(([name]) => name) : [];
  // A sort beside other work mostly serves it.
  const named = work.length > 1 ? work.filter((name) => name !== 'sort') : work;
  return capitalized(named.join(', ') || stage.Role);
}

/** Undefined unless it ran. PostgreSQL gives the mean of a node's loops, and for a write only the rows that it returns. */
export function actualRows(node) {
  if (node?.['Actual Rows'] === undefined) {
    return undefined;
  }
  if (node['Node Type'] !== 'ModifyTable' || node['Actual Rows'] > 0) {
    return Math.round(node['Actual Rows'] * node['Actual Loops']);
  }
  const of = (member) => node[member] ?? 0;
  if (node.Operation === 'Merge' || node['Conflict Resolution'] === 'NOTHING') {
    return of('Tuples Inserted') + of('Tuples Updated') + of('Tuples Deleted');
  }
  return actualRows(source(node)) - of('Rows Removed by Conflict Filter');
}

export const estimatedRows = (node) => (node['Node Type'] === 'ModifyTable' ? source(node) : node)['Plan Rows'];

const source = (write) => write.Plans.find((child) => child['Parent Relationship'] === 'Outer');
