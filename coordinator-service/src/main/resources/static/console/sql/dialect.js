// PostgreSQL's SQL as the editor reads it.

import { PostgreSQL, SQLDialect } from '../lib/codemirror-lang-sql.js';

/** The library's own list has `name`, `data` and single letters, and a keyword is never completed as a table or an alias. */
const KEYWORDS = `
  add all alter analyze and any array as asc begin between by call cascade case cast check close column commit concurrently
  conflict constraint create cross cursor declare default delete desc distinct distributed do drop else end except execute
  exists explain false fetch filter for foreign from full function grant group having if ilike in index inner insert
  intersect into is join key lateral left like limit lock matched materialized merge not nothing null nulls offset on or
  order outer over partition policy prepare primary procedure randomly recursive references refresh release rename replace
  replicated reset returning returns revoke right rollback savepoint schema select sequence set show table temporary then
  to trigger true truncate union unique update using vacuum values view when where window with`;

const TYPES = `
  bigint bigserial boolean bytea char date float4 float8 inet int int2 int4 int8 integer interval json jsonb numeric real
  serial smallint text time timestamp timestamptz uuid varchar`;

const words = (text) => text.trim().replace(/\s+/g, ' ');

export const dialect = SQLDialect.define({ ...PostgreSQL.spec, keywords: words(KEYWORDS), types: words(TYPES) });

/** The `start` and `end` of each statement. */
export function statements(sql) {
  return dialect.language.parser.parse(sql).topNode.getChildren('Statement')
    .map(({ from, to }) => ({ start: from, end: to }))
    .filter(({ start }) => sql[start] !== ';');
}
