import { blockers } from '../activity/blockers.js';
import { isAdmin, list, remove } from '../api.js';
import { el } from '../dom.js';
import { capitalized, count, dotted, duration, moment, number } from '../format.js';
import { page } from '../page.js';
import { Table } from '../table.js';
import { action, actionsColumn, badge, empty, meter, muted, needsAdmin } from '../widgets.js';
import { finishButton, followingNotes, withFollowing } from './imports.js';

const TONES = { running: 'busy', succeeded: 'good', failed: 'bad' };

const isOver = (job) => job.state !== 'queued' && job.state !== 'running';

export function jobsPage({ isCurrent }) {
  const errors = el('div', {});
  const jobs = new Table({
    key: (job) => job.id,
    columns: [
      {
        title: 'Job',
        class: 'wraps',
        cell: (job) => [el('b', {}, `${job.id}. ${capitalized(job.kind)}`), el('p', {}, subject(job))],
      },
      { title: 'State', cell: (job) => badge(job.state, TONES[job.state]) },
      { title: 'Progress', class: 'wide', cell: (job) => [progress(job), outcome(job)] },
      { title: 'Created', class: 'wraps', cell: (job) => moment(job.createdAt) },
      {
        title: 'Took',
        class: 'right',
        cell: ({ startedAt, finishedAt }) => startedAt && finishedAt && duration(new Date(finishedAt) - new Date(startedAt)),
      },
      actionsColumn((job) => isAdmin() && !isOver(job)
        && el('div', { class: 'choices' }, finishButton(job, errors), action('Cancel', errors, () => remove(`jobs/${job.id}`)))),
    ],
    whenEmpty: empty('No jobs yet', 'Joins, drains, moves, rebalances, imports and checks are listed here.'),
  });
  return page({
    title: 'Jobs',
    about: 'They run one at a time, oldest first, and imports beside the rest. A cancelled job keeps its finished steps.',
    content: [!isAdmin() && needsAdmin('Cancelling a job'), errors, el('section', { class: 'card' }, jobs.element)],
    load: async () => jobs.show(await withBlockers(await Promise.all((await list('jobs')).map(withFollowing)))),
    live: true,
    isCurrent,
  });
}

/** Gives each job that waits for a lock a member `blockers`, to show. */
async function withBlockers(jobs) {
  if (jobs.every(isOver)) {
    return jobs;
  }
  const transactions = await list('transactions');
  return jobs.map((job) => {
    const holders = transactions.filter((each) => each.job === String(job.id)).flatMap((step) => step.waitingFor);
    return { ...job, blockers: holders.length > 0 && blockers([...new Set(holders)], transactions, { withSql: true }) };
  });
}

function subject({ kind, request }) {
  if (kind === 'import') {
    return muted(`${request.source.dbname} on ${request.source.host}`);
  }
  return muted(kind === 'move'
    ? `shard ${request.shard} of group ${request.group} to ${request.to}`
    : request.worker ?? request.table);
}

function progress({ state, progress: { done, total, unit } }) {
  return total > 0 && el('span', { class: 'gauge' },
    meter(done / total, TONES[state] ?? 'plain'), `${number(done)} of ${count(total, unit.replace(/s$/, ''))}`);
}

function outcome(job) {
  if (!isOver(job)) {
    return [
      el('p', {}, muted(capitalized(job.progress.message))),
      job.blockers && el('div', { class: 'held' }, el('p', {}, el('b', {}, 'The lock is held by')), job.blockers),
      job.following && followingNotes(job.following),
    ];
  }
  const { error, result = {} } = job;
  return [
    error && el('p', { class: 'failure' }, dotted(error.sqlState, error.detail, error.errorDetail, error.hint)),
    result.problems?.length > 0 && el('details', {},
      el('summary', {}, count(result.problems.length, 'problem')),
      result.problems.map(({ message }) => el('p', {}, message))),
    result.warnings?.map(({ message }) => el('p', {}, capitalized(message))),
    result.rows !== undefined
      && el('p', {}, muted(`${count(result.rows, 'row')} ${job.kind === 'import' ? 'imported' : 'moved'}`)),
  ];
}
