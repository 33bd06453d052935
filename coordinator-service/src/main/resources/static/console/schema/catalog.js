// Reads the schema from the system catalogs, so that every token sees what its role may see.

import { call, Problem } from '../api.js';

const TIMEOUT_MILLIS = 10_000;

const KIND = `CASE WHEN f.relation IS NOT NULL THEN 'foreign table' WHEN c.relispartition THEN 'partition'
  WHEN c.relkind = 'v' THEN 'view' WHEN c.relkind = 'm' THEN 'materialized view'
  WHEN c.relkind = 'p' THEN 'partitioned table' ELSE 'table' END`;

const RELATIONS = `pg_catalog.pg_class c
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN howdah.foreign_table f ON f.relation::oid = c.oid`;

const USERS_OWN = `n.nspname <> 'information_schema' AND n.nspname !~ '^pg_' AND has_schema_privilege(n.oid, 'USAGE')`;

const COLUMNS = 'a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped';

/** Gives an object for each row. */
async function query(sql, { params, session } = {}) {
  const { columns, rows, error } = await call('POST', 'query', { body: { sql, params, session, timeoutMs: TIMEOUT_MILLIS } });
  if (error) {
    throw new Problem(error);
  }
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
}

/** For completion. Only a `session` has its own search path and temporary tables. */
export const names = (session) => query(`
  SELECT n.nspname AS schema, quote_ident(n.nspname) AS "schemaSql", c.relname AS name, quote_ident(c.relname) AS sql,
    ${KIND} AS kind, pg_table_is_visible(c.oid) AS visible,
    (SELECT coalesce(json_agg(json_build_object(
       'name', attname, 'sql', quote_ident(attname), 'type', format_type(atttypid, atttypmod)) ORDER BY attnum), '[]')
     FROM pg_catalog.pg_attribute a WHERE ${COLUMNS}) AS columns
  FROM ${RELATIONS}
  WHERE c.relkind IN ('r', 'p', 'v', 'm') AND (${USERS_OWN} OR n.nspname ~ '^pg_temp' AND pg_table_is_visible(c.oid))`, { session });

/** Each schema's `name` and `relations`. */
export const schemas = () => query(`
  SELECT s.nspname AS name,
    (SELECT coalesce(json_agg(json_build_object('oid', c.oid, 'name', c.relname, 'kind', ${KIND}) ORDER BY c.relname), '[]')
     FROM ${RELATIONS} WHERE n.oid = s.oid AND c.relkind IN ('r', 'p', 'v', 'm')) AS relations
  FROM (SELECT n.oid, n.nspname FROM pg_catalog.pg_namespace n WHERE ${USERS_OWN}) s
  ORDER BY 1`);

/** Undefined if it has been dropped. A materialized view is placed as the table that stores its rows is. */
export const relation = async (oid) => (await query(`
  SELECT format('%I.%I', n.nspname, c.relname) AS sql, ${KIND} AS kind, pg_get_userbyid(c.relowner) AS owner,
    obj_description(c.oid, 'pg_class') AS comment, p.kind AS placement, pk.attname AS key, p.colocation_group AS "group",
    (SELECT cardinality(owners) FROM howdah.colocation_group WHERE id = p.colocation_group) AS shards,
    CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid, true) END AS definition,
    CASE WHEN c.relkind = 'p' THEN pg_get_partkeydef(c.oid) END AS "partitionKey",
    pg_get_expr(c.relpartbound, c.oid) AS bound,
    (SELECT coalesce(json_agg(json_build_object(
       'name', attname, 'type', format_type(atttypid, atttypmod), 'required', attnotnull, 'identity', attidentity <> '',
       'generated', attgenerated <> '', 'default', pg_get_expr(adbin, adrelid), 'comment', col_description(c.oid, attnum))
       ORDER BY attnum), '[]')
     FROM pg_catalog.pg_attribute a LEFT JOIN pg_catalog.pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
     WHERE ${COLUMNS}) AS columns,
    (SELECT coalesce(json_agg(json_build_object(
       'name', i.relname, 'primary', indisprimary, 'unique', indisunique, 'valid', indisvalid,
       'definition', pg_get_indexdef(indexrelid)) ORDER BY NOT indisprimary, i.relname), '[]')
     FROM pg_catalog.pg_index JOIN pg_catalog.pg_class i ON i.oid = indexrelid WHERE indrelid = c.oid) AS indexes,
    (SELECT coalesce(json_agg(json_build_object('name', conname, 'definition', pg_get_constraintdef(k.oid, true)) ORDER BY conname), '[]')
     FROM pg_catalog.pg_constraint k WHERE conrelid = c.oid AND contype IN ('f', 'c', 'x')) AS constraints
  FROM ${RELATIONS}
  LEFT JOIN howdah.placed_view v ON v.view = c.oid
  CROSS JOIN LATERAL coalesce(pg_partition_root(c.oid)::oid, c.oid) root
  LEFT JOIN howdah.placement p ON p.relation::oid = coalesce(v.storage, root)
  LEFT JOIN pg_catalog.pg_attribute pk ON pk.attrelid = root AND pk.attnum = p.key_column
  WHERE c.oid = $1`, { params: [oid] }))[0];
