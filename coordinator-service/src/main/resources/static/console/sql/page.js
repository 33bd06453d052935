// The SQL page: the editor, its session, and what the last statement gave.

import { el, fill } from '../dom.js';
import { duration } from '../format.js';
import { planView } from '../plan/view.js';
import { names } from '../schema/catalog.js';
import { guard } from '../tab.js';
import { badge, button, problem } from '../widgets.js';
import { Completion } from './completion.js';
import { Draft } from './draft.js';
import { Editor } from './editor.js';
import { errorPlace } from './error-place.js';
import { History } from './history.js';
import { outcomesView } from './outcomes.js';
import { ResultView } from './result-view.js';
import { Result } from './result.js';
import { Session } from './session.js';
import { FIRST_TEXT, welcome } from './welcome.js';

const TRANSACTIONS = {
  none: ['No transaction'],
  open: ['In a transaction', 'warn'],
  failed: ['Transaction failed: roll it back', 'bad'],
  ended: ['Session ended, and rolled back', 'bad'],
  unknown: ['Session not reached', 'bad'],
};
/** The statements that seldom change the schema or the search path. */
const KEEPS_NAMES = /^(select|with|table|values|insert|update|delete|merge|show|fetch|explain)\b/i;
/** What the page's own EXPLAIN takes the place of. */
const EXPLAIN = /^explain\b\s*(\((?!\s*(select|with|values|table|\())[^)]*\)|(analy[sz]e\b\s*)?(verbose\b)?)/i;

export function sqlPage() {
  const session = new Session();
  const draft = new Draft(() => editor.text);
  const completion = new Completion(loadNames);
  const editor = new Editor({ text: draft.kept ?? FIRST_TEXT, extensions: completion.extension, onChange: () => draft.changed() });
  const history = new History((sql) => editor.add(sql));
  const state = el('span', { id: 'transaction', role: 'status' });
  const clock = el('span', { class: 'muted' });
  const output = el('section', { class: 'output card', 'aria-label': 'Output' },
    welcome((sql) => {
      editor.add(sql);
      run();
    }));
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

  /** A look-up inside a transaction could fail it, or take its snapshot. */
  function loadNames() {
    return running || transaction !== 'none' ? names() : session.lookUp(names).catch(() => names());
  }

  function noteChanges(outcomes) {
    if (outcomes.some(({ sql }) => !KEEPS_NAMES.test(sql))) {
      completion.forget();
    }
  }

  /** The session may have expired, or been ended from another page. */
  async function checkTransaction() {
    if (!running && transaction !== 'none') {
      const now = await session.lookUp(() => session.transaction()).catch(() => 'unknown');
      transaction = running ? transaction : now;
      showState();
    }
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
        const { outcomes, commandTag } = result.summary;
        output.prepend(...outcomesView(outcomes).filter(Boolean));
        view.finish(elapsed());
        noteChanges(outcomes);
        history.add({ sql: script.sql, millis: elapsed(), ending: commandTag });
      } catch (error) {
        fill(output, failure(error, script), outcomesView(error.outcomes, true), view.finish(elapsed()) && view.element);
        noteChanges(error.outcomes ?? []);
        history.add({ sql: script.sql, millis: elapsed(), ending: error.message, failed: true });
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
        const rows = await session.runAndUndo(command + statement.sql.slice(replaced), signal);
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
    completion.forget();
    showState();
    await session.close();
  }

  function startOver() {
    if (!hasWorkToLose() || confirm('End this session, and roll back what it has not committed?')) {
      endSession();
    }
  }

  function onKey(event) {
    if (element.hidden || history.element.open) {
      return;
    }
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat) {
        event.shiftKey ? explain(true) : run();
      }
    } else if (event.key === 'Escape') {
      running?.abort();
    }
  }

  const element = el('div', { class: 'sql-page' },
    el('h1', { class: 'unseen' }, 'SQL'),
    el('section', { class: 'card' },
      editor.element,
      el('div', { class: 'toolbar' }, starters, cancel, clock, state,
        button('History', () => history.open(), { id: 'open-history', title: 'What this tab has run' }),
        button('New session', startOver, {
          id: 'new-session',
          title: 'Roll back, and forget settings and temporary tables',
        }))),
    draft.warning,
    output,
    history.element);
  addEventListener('keydown', onKey);
  guard(() => hasWorkToLose() && 'What the session has not committed will be rolled back.');
  addEventListener('pagehide', endSession);
  showState();
  return {
    element,
    add: (sql) => editor.add(sql),
    focus() {
      editor.focus();
      checkTransaction();
    },
  };
}
