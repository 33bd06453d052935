// The SQL page: the editor, its session, and what the last statement gave.

import { el, fill } from '../dom.js';
import { duration } from '../format.js';
import { planView } from '../plan/view.js';
import { badge, button, empty, problem } from '../widgets.js';
import { Editor } from './editor.js';
import { errorPlace } from './error-place.js';
import { ResultView } from './result-view.js';
import { Result } from './result.js';
import { Session } from './session.js';

const TRANSACTIONS = {
  none: ['No transaction'],
  open: ['In a transaction', 'warn'],
  failed: ['Transaction failed: roll it back', 'bad'],
  unknown: ['Session not reached', 'bad'],
};
/** What the page's own EXPLAIN takes the place of. */
const EXPLAIN = /^explain\b\s*(\((?!\s*(select|with|values|table|\())[^)]*\)|(analy[sz]e\b\s*)?(verbose\b)?)/i;

export function sqlPage() {
  const editor = new Editor();
  const session = new Session();
  const state = el('span', { id: 'transaction', role: 'status' });
  const clock = el('span', { class: 'muted' });
  const output = el('section', { class: 'output card', 'aria-label': 'Output' },
    empty('Nothing has run yet', 'Ctrl+Enter runs the selection, or else all of the text.'));
  const starters = [
    button('Run', run, { id: 'run', class: 'primary', title: 'Run the selection, or else all of the text (Ctrl+Enter)' }),
    button('Explain', () => explain(false), { id: 'explain', title: 'Draw the plan of the statement at the caret' }),
    button('Explain analyze', () => explain(true), {
      id: 'analyze',
      title: 'Run the statement at the caret, roll it back, and draw its plan with rows and time (Ctrl+Shift+Enter)',
    }),
  ];
  const cancel = button('Cancel', () => running?.abort(), { id: 'cancel', title: 'Cancel the statement (Esc)' });
  let running = null;
  let transaction = 'none';

  function showState() {
    starters.forEach((starter) => starter.ariaDisabled = running ? 'true' : null);
    cancel.ariaDisabled = running ? null : 'true';
    output.ariaBusy = String(Boolean(running));
    fill(state, badge(...TRANSACTIONS[transaction]));
  }

  async function oneAtATime(work) {
    if (running) {
      return;
    }
    running = new AbortController();
    const { signal } = running;
    const started = performance.now();
    const elapsed = () => performance.now() - started;
    const ticker = setInterval(() => fill(clock, signal.aborted ? 'Cancelling…' : duration(elapsed())), 100);
    showState();
    try {
      await work(signal, elapsed);
    } finally {
      clearInterval(ticker);
      fill(clock);
      transaction = await session.transaction().catch(() => 'unknown');
      running = null;
      showState();
    }
  }

  /** @param shift how far into the excerpt the SQL that was sent begins */
  function failure(error, excerpt, shift = 0) {
    const position = error.position + shift;
    return problem(error, position > 0 && errorPlace(editor, excerpt, position));
  }

  function run() {
    const script = editor.script();
    return script.sql.trim() && oneAtATime(async (signal, elapsed) => {
      const result = new Result();
      const view = new ResultView(result);
      fill(output, view.element);
      try {
        await session.run(script.sql, { result, signal, onProgress: () => view.progress() });
        view.finish(elapsed());
      } catch (error) {
        fill(output, failure(error, script), view.finish(elapsed()) && view.element);
      }
    });
  }

  function explain(analyze) {
    const statement = editor.statement();
    return statement && oneAtATime(async (signal) => {
      const command = `EXPLAIN (${analyze ? 'ANALYZE, ' : ''}FORMAT JSON) `;
      const replaced = EXPLAIN.exec(statement.sql)?.[0].length ?? 0;
      fill(output, el('p', { class: 'loading' }, analyze ? 'Running…' : 'Planning…'));
      try {
        const { rows } = await session.runAndUndo(command + statement.sql.slice(replaced), { signal });
        fill(output, planView(JSON.parse(rows[0][0])[0]));
      } catch (error) {
        fill(output, failure(error, statement, replaced - command.length));
      }
    });
  }

  function hasWorkToLose() {
    return Boolean(running) || transaction === 'open';
  }

  async function endSession() {
    transaction = 'none';
    showState();
    await session.close();
  }

  function startOver() {
    if (!hasWorkToLose() || confirm('End this session, and roll back what it has not committed?')) {
      endSession();
    }
  }

  function onKey(event) {
    if (element.hidden) {
      return;
    }
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.shiftKey ? explain(true) : run();
    } else if (event.key === 'Escape') {
      running?.abort();
    }
  }

  const element = el('div', { class: 'sql-page' },
    el('h1', { class: 'unseen' }, 'SQL'),
    el('section', { class: 'card' },
      editor.element,
      el('div', { class: 'toolbar' }, starters, cancel, clock, state,
        button('New session', startOver, {
          id: 'new-session',
          title: 'Roll back, and forget settings and temporary tables',
        }))),
    output);
  addEventListener('keydown', onKey);
  addEventListener('beforeunload', (event) => hasWorkToLose() && event.preventDefault());
  addEventListener('pagehide', endSession);
  showState();
  return { element, focus: () => editor.focus() };
}
