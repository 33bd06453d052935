-- The unique indexes that no one worker can enforce. Each has a table of claims in the schema howdah_keys: see ClaimTables.
-- That table's name comes from what decides the index's entries, so it outlasts a rename and REINDEX CONCURRENTLY.
-- A stepped write turns PostgreSQL's own deferred check off, so a deferrable index beside a global one is global too.
CREATE OR REPLACE VIEW howdah.global_index AS
SELECT indexrelid AS index, indrelid AS relation, root,
    'k' || indrelid || '_' || left(md5(concat(ROW(indkey[:indnkeyatts - 1], indclass, indcollation, indexprs::text, indpred::text,
        indnullsnotdistinct, indimmediate, ARRAY(
            SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = indexrelid AND attnum <= indnkeyatts ORDER BY attnum)))), 16) AS claims
FROM pg_catalog.pg_index own JOIN pg_catalog.pg_class t ON t.oid = indrelid,
    LATERAL (SELECT root, key_column FROM howdah.placed_table WHERE relation = indrelid AND colocation_group IS NOT NULL OFFSET 0) placed
WHERE indisunique AND NOT indisexclusion AND indrelid >= 16384 AND relkind = 'r'
  AND relnamespace IS DISTINCT FROM pg_catalog.to_regnamespace('howdah_keys')
  AND EXISTS (
    SELECT FROM pg_catalog.pg_index i
    WHERE i.indrelid = own.indrelid AND (i.indexrelid = own.indexrelid OR NOT own.indimmediate) AND i.indisunique AND NOT EXISTS (
        SELECT FROM pg_catalog.generate_series(0, i.indnkeyatts - 1) n LEFT JOIN pg_catalog.pg_collation c ON c.oid = i.indcollation[n]
        WHERE i.indkey[n] = key_column AND c.collisdeterministic IS NOT FALSE));
GRANT SELECT ON howdah.global_index TO ${user_role};
