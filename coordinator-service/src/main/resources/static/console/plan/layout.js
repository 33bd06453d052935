// Arranges a plan's stages in rows from the top down, each as close above its readers as it can be.

export const BOX = { width: 232, height: 94 };
const GAP = { x: 24, y: 58 };
/** The room that an edge takes in a row that it passes through. */
const LANE = 16;

/**
 * @param nodes each has an `id` and the ids of its `readers`, which come later in the list
 * @returns the size, the top left corner of each node's box by id, and each edge's points
 */
export function layOut(nodes) {
  const slots = new Map();
  const rows = [];
  const addSlot = (depth, width, below) => {
    const slot = { depth, width, below };
    (rows[depth] ??= []).push(slot);
    return slot;
  };
  const routes = [];
  for (const node of nodes.toReversed()) {
    const readers = node.readers.map((id) => slots.get(id));
    const depth = Math.max(-1, ...readers.map((reader) => reader.depth)) + 1;
    const paths = readers.map((reader) => {
      const path = [reader];
      while (path[0].depth < depth - 1) {
        path.unshift(addSlot(path[0].depth + 1, LANE, [path[0]]));
      }
      return path;
    });
    const slot = addSlot(depth, BOX.width, paths.map((path) => path[0]));
    slots.set(node.id, slot);
    routes.push(...paths.map((path) => [slot, ...path]));
  }
  rows.forEach((row) => spread(row.reverse()));

  const all = rows.flat();
  const left = Math.min(...all.map((slot) => slot.centre - slot.width / 2));
  const x = (slot) => slot.centre - left;
  const y = (slot) => (rows.length - 1 - slot.depth) * (BOX.height + GAP.y);
  return {
    width: Math.max(...all.map((slot) => x(slot) + slot.width / 2)),
    height: y(rows[0][0]) + BOX.height,
    corners: new Map([...slots].map(([id, slot]) => [id, { x: x(slot) - BOX.width / 2, y: y(slot) }])),
    edges: routes.map((route) => route
      .flatMap((slot) => [{ x: x(slot), y: y(slot) }, { x: x(slot), y: y(slot) + BOX.height }])
      .slice(1, -1)),
  };
}

/** Puts each slot over those that it leads to, as nearly as its neighbours allow. */
function spread(row) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  row.forEach((slot) => slot.wanted = mean(slot.below.map((below) => below.centre)));
  row.sort((a, b) => a.wanted - b.wanted);
  let free = -Infinity;
  for (const slot of row) {
    slot.centre = Math.max(slot.wanted, free + slot.width / 2);
    free = slot.centre + slot.width / 2 + GAP.x;
  }
  const drift = mean(row.map((slot) => slot.centre - slot.wanted));
  row.forEach((slot) => slot.centre -= drift);
}
