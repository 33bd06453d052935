// The console's frame: the navigation, and the page that the address names.

import { loadPage } from './activity/load.js';
import { queriesPage } from './activity/queries.js';
import { statementsPage, tenantsPage } from './activity/statistics.js';
import { transactionsPage } from './activity/transactions.js';
import { isAdmin, roleName } from './api.js';
import { advicePage } from './cluster/advice.js';
import { foreignPage } from './cluster/foreign.js';
import { groupsPage } from './cluster/groups.js';
import { jobsPage } from './cluster/jobs.js';
import { workersPage } from './cluster/workers.js';
import { el, fill } from './dom.js';
import { schemaPage } from './schema/page.js';
import { signedIn } from './sign-in.js';
import { sqlPage } from './sql/page.js';
import { signOut } from './tab.js';
import { button } from './widgets.js';

/** A page with a `section` is the first of it. */
const ALL_PAGES = [
  ['sql', { label: 'SQL', forRoles: true }],
  ['schema', { label: 'Schema', open: schemaPage, forRoles: true }],
  ['queries', { section: 'Activity', label: 'Running queries', open: queriesPage, forRoles: true }],
  ['transactions', { label: 'Transactions', open: transactionsPage }],
  ['load', { label: 'Charts', open: loadPage }],
  ['statements', { label: 'Statements', open: statementsPage, forRoles: true }],
  ['tenants', { label: 'Tenants', open: tenantsPage }],
  ['workers', { section: 'Cluster', label: 'Workers and shards', open: workersPage }],
  ['groups', { label: 'Colocation groups', open: groupsPage }],
  ['advice', { label: 'Advice', open: advicePage }],
  ['foreign', { label: 'Foreign segments', open: foreignPage }],
  ['jobs', { label: 'Jobs', open: jobsPage }],
];

await signedIn();

// A role's token cannot read the cluster's lists.
const pages = new Map(ALL_PAGES.filter(([, { forRoles }]) => forRoles || !roleName()));

// The SQL page is only ever hidden, so that its session, statement and result outlast a look at another page.
const sql = sqlPage();
const other = el('div', {});
const main = el('main', { tabindex: -1 }, sql.element, other);
const links = [...pages].map(([name, { label }]) => el('a', { href: `#${name}` }, label));
let visits = 0;

function edit(text) {
  sql.add(text);
  location.hash = 'sql';
}

function show() {
  const [wanted, argument] = location.hash.slice(1).split('/');
  const name = pages.has(wanted) ? wanted : 'sql';
  const { label, open } = pages.get(name);
  const visit = ++visits;
  document.title = `${label} · Howdah`;
  links.forEach((link) => link.ariaCurrent = link.hash === `#${name}` ? 'page' : null);
  links.find((link) => link.ariaCurrent).scrollIntoView({ block: 'nearest', inline: 'center' });
  sql.element.hidden = Boolean(open);
  fill(other, open?.({ argument, edit, isCurrent: () => visit === visits }).element);
  (open ? main : sql).focus();
}

fill(document.body, el('div', { class: 'shell' },
  el('nav', { 'aria-label': 'Pages' },
    el('span', { class: 'brand' }, el('img', { src: 'console/logo.svg', alt: '', width: 26, height: 26 }), 'Howdah'),
    [...pages.values()].map(({ section }, i) => [section && el('h2', {}, section), links[i]]),
    el('footer', {},
      el('a', { href: 'swagger-ui.html', target: '_blank', rel: 'noopener' }, 'API reference'),
      el('div', {},
        el('span', { id: 'role' }, roleName() ? `Role ${roleName()}` : isAdmin() ? 'Admin token' : 'Query token'),
        button('Sign out', signOut, { id: 'sign-out', class: 'link' })))),
  main));
addEventListener('hashchange', show);
show();
