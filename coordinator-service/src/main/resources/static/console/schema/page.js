// The schemas with their tables and views, beside the one that is chosen.

import { el, fill } from '../dom.js';
import { number } from '../format.js';
import { page } from '../page.js';
import { button, empty, muted, problem } from '../widgets.js';
import { relation, schemas } from './catalog.js';
import { relationView } from './relation.js';

const MOST_LISTED = 500;

/** @param argument the OID of the relation to show */
export function schemaPage({ argument, edit }) {
  const search = el('input', { id: 'schema-search', type: 'search', placeholder: 'Find a table or a view', 'aria-label': 'Find', oninput: drawTree });
  const tree = el('div', { class: 'branches' });
  const detail = el('div', { id: 'relation', class: 'stack' });
  let all = [];
  let chosen = argument;

  async function drawDetail() {
    const oid = chosen;
    const content = await relation(oid).then(
      (found) => found ? relationView(found, edit) : el('section', { class: 'card' }, empty('It has been dropped', 'Refresh the list.')),
      problem);
    if (oid === chosen) {
      fill(detail, content);
    }
  }

  async function choose(oid) {
    chosen = oid;
    history.replaceState(null, '', `#schema/${oid}`);
    tree.querySelectorAll('button').forEach((leaf) => leaf.ariaPressed = String(leaf.dataset.oid === oid));
    await drawDetail();
  }

  function branch({ name, relations }) {
    return el('details', { open: search.value !== '' || all.length <= 3 || relations.some(({ oid }) => oid === chosen) },
      el('summary', {}, el('b', {}, name), ' ', muted(number(relations.length))),
      relations.slice(0, MOST_LISTED).map(({ oid, name: label, kind }) =>
        button([el('span', {}, label), kind !== 'table' && el('small', {}, kind)], () => choose(oid),
          { 'data-oid': oid, 'aria-pressed': String(oid === chosen), title: label })),
      relations.length > MOST_LISTED && el('p', { class: 'muted' }, `Search for the other ${number(relations.length - MOST_LISTED)}.`));
  }

  function drawTree() {
    const wanted = search.value.toLowerCase();
    const found = all
      .map(({ name, relations }) => ({ name, relations: relations.filter((each) => `${name}.${each.name}`.toLowerCase().includes(wanted)) }))
      .filter(({ relations }) => relations.length > 0 || wanted === '');
    fill(tree, found.map(branch), found.length === 0 && el('p', { class: 'muted' }, 'Nothing has that name.'));
  }

  async function load() {
    all = await schemas();
    chosen ??= all.flatMap(({ relations }) => relations)[0]?.oid;
    drawTree();
    if (chosen) {
      await drawDetail();
    } else {
      fill(detail, el('section', { class: 'card' }, empty('No tables yet', 'Create one on the ', el('a', { href: '#sql' }, 'SQL page'), '.')));
    }
  }

  return page({
    title: 'Schema',
    about: 'Tables and views as they are committed, and where their rows are.',
    content: el('div', { class: 'schema' }, el('section', { class: 'card' }, search, tree), detail),
    load,
  });
}
