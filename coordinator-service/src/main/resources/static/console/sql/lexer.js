// Enough of PostgreSQL's lexer to colour SQL and to find where statements end.

const KEYWORDS = new Set(`
  add all alter analyze and any array as asc begin between by call case cast check column commit conflict constraint
  create cross cursor declare default delete desc distinct distributed do drop else end except exists explain false
  fetch filter for foreign from full function group having ilike in index inner insert intersect interval into is join
  key lateral left like limit matched merge not null offset on or order outer over partition primary randomly recursive
  references replicated returning right rollback savepoint schema select set show table then true truncate union unique
  update using values view when where window with`.trim().split(/\s+/));

const TOKEN = new RegExp([
  /(?<space>\s+)/,
  /(?<comment>--[^\r\n]*|\/\*)/,
  /(?<string>[eE]'(?:[^'\\]+|\\[^]|'')*'?|'[^']*'?)/,
  /(?<dollars>\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$)/,
  /(?<word>[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*|"[^"]*"?)/,
  /(?<number>\d[\d_.]*)/,
  /(?<symbol>[^])/,
].map((pattern) => pattern.source).join('|'), 'y');

/** Yields each token's `kind`, `text` and `start`. Together they are the whole text. */
export function* tokens(sql) {
  for (let start = 0; start < sql.length;) {
    TOKEN.lastIndex = start;
    let [kind, text] = Object.entries(TOKEN.exec(sql).groups).find(([, matched]) => matched !== undefined);
    if (text === '/*') {
      text = sql.slice(start, commentEnd(sql, start));
    } else if (kind === 'dollars') {
      const close = sql.indexOf(text, start + text.length);
      [kind, text] = ['string', sql.slice(start, close < 0 ? sql.length : close + text.length)];
    } else if (kind === 'word' && KEYWORDS.has(text.toLowerCase())) {
      kind = 'keyword';
    }
    yield { kind, text, start };
    start += text.length;
  }
}

/** The `start` and `end` of each statement, without the spaces and comments around it or its semicolon. */
export function statements(sql) {
  const found = [];
  let current = null;
  for (const { kind, text, start } of tokens(sql)) {
    if (text === ';') {
      current = null;
    } else if (kind !== 'space' && kind !== 'comment') {
      if (!current) {
        found.push(current = { start });
      }
      current.end = start + text.length;
    }
  }
  return found;
}

/** Block comments nest. */
function commentEnd(sql, start) {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) {
      return marks.lastIndex;
    }
  }
  return sql.length;
}
