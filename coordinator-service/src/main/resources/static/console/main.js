// The console's frame: the navigation, and the page that the address names.

import { isAdmin, roleName, signOut } from './api.js';
import { advicePage } from './cluster/advice.js';
import { foreignPage } from './cluster/foreign.js';
import { groupsPage } from './cluster/groups.js';
import { jobsPage } from './cluster/jobs.js';
import { queriesPage } from './cluster/queries.js';
import { workersPage } from './cluster/workers.js';
import { el, fill } from './dom.js';
import { signedIn } from './sign-in.js';
import { sqlPage } from './sql/page.js';
import { button } from './widgets.js';

const ALL_PAGES = [
  ['sql', { label: 'SQL', forRoles: true }],
  ['workers', { label: 'Workers and shards', open: workersPage }],
  ['groups', { label: 'Colocation groups', open: groupsPage }],
  ['advice', { label: 'Advice', open: advicePage }],
  ['foreign', { label: 'Foreign segments', open: foreignPage }],
  ['queries', { label: 'Running queries', open: queriesPage, forRoles: true }],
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

function show() {
  const [wanted, argument] = location.hash.slice(1).split('/');
  const name = pages.has(wanted) ? wanted : 'sql';
  const { label, open } = pages.get(name);
  const visit = ++visits;
  document.title = `${label} · Howdah`;
  links.forEach((link) => link.ariaCurrent = link.hash === `#${name}` ? 'page' : null);
  sql.element.hidden = Boolean(open);
  fill(other, open?.({ argument, isCurrent: () => visit === visits }));
  (open ? main : sql).focus();
}

fill(document.body, el('div', { class: 'shell' },
  el('nav', { 'aria-label': 'Pages' },
    el('span', { class: 'brand' }, el('img', { src: 'console/logo.svg', alt: '', width: 26, height: 26 }), 'Howdah'),
    links,
    el('footer', {},
      el('a', { href: 'swagger-ui.html', target: '_blank', rel: 'noopener' }, 'API reference'),
      el('div', {},
        el('span', { id: 'role' }, roleName() ? `Role ${roleName()}` : isAdmin() ? 'Admin token' : 'Query token'),
        button('Sign out', signOut, { id: 'sign-out', class: 'link' })))),
  main));
addEventListener('hashchange', show);
show();
