-- The unique indexes that no one worker can enforce. Each has a table of claims in the schema howdah_keys: see ClaimTables.
-- That table's name comes from what decides its rows, so it outlasts a rename and REINDEX CONCURRENTLY.
-- A stepped write turns PostgreSQL's own deferred check off, so a deferrable index beside a global one is global too.
CREATE OR REPLACE VIEW howdah.global_index AS
SELECT indexrelid AS index, indrelid AS relation, root,
    'k' || indrelid || '_' || left(md5(concat(ROW(indkey[:indnkeyatts - 1], indclass, indcollation, indexprs::text, indpred::text,
        indnullsnotdistinct, indimmediate, key_column, ARRAY(
            SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = indexrelid AND attnum <= indnkeyatts ORDER BY attnum)))), 16) AS claims,
    -- The column that a claim has as its home. The text of these types gives the same value back under any settings.
    (SELECT attnum FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type y ON y.oid = pg_catalog.pg_basetype(atttypid)
     WHERE (attrelid, attnum) = (indrelid, key_column) AND indimmediate
       AND (typtype = 'e' OR y.oid = ANY ('{int2,int4,int8,numeric,text,varchar,bpchar,uuid,date,timestamp,timestamptz}'::regtype[]))) AS home
FROM pg_catalog.pg_index own JOIN pg_catalog.pg_class t ON t.oid = indrelid,
    LATERAL (SELECT root, key_column FROM howdah.placed_table WHERE relation = indrelid AND colocation_group IS NOT NULL OFFSET 0) placed
WHERE indisunique AND NOT indisexclusion AND indrelid >= 16384 AND relkind = 'r'
  AND relnamespace IS DISTINCT FROM pg_catalog.to_regnamespace('howdah_keys')
  AND EXISTS (
    SELECT FROM pg_catalog.pg_index i
    WHERE i.indrelid = own.indrelid AND (i.indexrelid = own.indexrelid OR NOT own.indimmediate) AND i.indisunique AND NOT EXISTS (
        SELECT FROM pg_catalog.generate_series(0, i.indnkeyatts - 1) n LEFT JOIN pg_catalog.pg_collation c ON c.oid = i.indcollation[n]
        WHERE i.indkey[n] = key_column AND c.collisdeterministic IS NOT FALSE AND EXISTS (
            SELECT FROM pg_catalog.pg_opclass o, pg_catalog.pg_attribute
            WHERE (o.oid, attrelid, attnum) = (i.indclass[n], i.indrelid, key_column) AND (opcdefault OR opcname ~ '_pattern_ops$')
              AND opcintype IN (pg_catalog.pg_basetype(atttypid), 'text'::regtype, 'inet'::regtype, 'anyenum'::regtype))));
GRANT SELECT ON howdah.global_index TO PUBLIC;

-- A format for Java that applies just this operator to two values, whatever their types and the search path.
CREATE OR REPLACE FUNCTION howdah.comparison(operator oid) RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
SELECT concat('(%s)', replace(concat(CASE WHEN l.typtype <> 'p' THEN '::' || format_type(l.oid, -1) END,
        ' OPERATOR(', oprnamespace::regnamespace, '.', oprname, ') '), '%', '%%'),
    '(%s)', CASE WHEN r.typtype <> 'p' THEN '::' || replace(format_type(r.oid, -1), '%', '%%') END)
FROM pg_operator o JOIN pg_type l ON l.oid = oprleft JOIN pg_type r ON r.oid = oprright WHERE o.oid = operator
$$;

-- Changes with whatever a stepped write reads of a table's triggers and keys.
CREATE OR REPLACE FUNCTION howdah.stepping_digest(of_root oid) RETURNS text LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables oid[] := of_root || ARRAY(SELECT oid FROM pg_class WHERE relispartition AND pg_partition_root(oid) = of_root);
    related oid[] := tables || ARRAY(
        SELECT unnest(ARRAY[conrelid, confrelid]) FROM pg_constraint WHERE contype = 'f' AND (conrelid = ANY (tables) OR confrelid = ANY (tables)));
BEGIN
    RETURN (SELECT md5(string_agg(fact, ' ' ORDER BY fact COLLATE "C")) FROM (
        SELECT concat(ROW(oid, xmin)) FROM pg_trigger WHERE tgrelid = ANY (tables) AND NOT starts_with(tgname, 'howdah_')
        UNION ALL SELECT concat(ROW(oid, relnamespace, relname)) FROM pg_class WHERE oid = ANY (related)
        UNION ALL SELECT concat(ROW(attrelid, attnum, attname, atttypid)) FROM pg_attribute WHERE attrelid = ANY (related) AND attnum > 0
        UNION ALL SELECT concat(ROW(claims, (SELECT oid FROM pg_class WHERE relname = claims::name)))
            FROM unnest(tables) own, LATERAL (SELECT claims FROM howdah.global_index WHERE relation = own OFFSET 0) g) facts (fact));
END $$;
