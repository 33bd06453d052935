-- Estimates each shard's live rows and their bytes from about `sample` pages.
DROP FUNCTION howdah.shard_sizes;
CREATE FUNCTION howdah.shard_sizes(relation regclass, shard text, sample integer DEFAULT 1000)
RETURNS TABLE (index integer, rows bigint, bytes bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' SET jit = off AS $$
DECLARE
  pages numeric := (
    SELECT sum(pg_relation_size(member)) / current_setting('block_size')::integer
    FROM (SELECT relation UNION SELECT relid FROM pg_partition_tree(relation)) tree (member));
  share numeric := sample / greatest(pages, sample);
  width text := (
    SELECT string_agg(format(' + coalesce(pg_column_size(t.%I), 0)', attname), '') FROM pg_attribute
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v');
BEGIN
  RETURN QUERY EXECUTE format(
    'SELECT %s, (count(*) / $1)::bigint, (sum(28::bigint%s) / $1)::bigint FROM %s t TABLESAMPLE SYSTEM (100 * $1) REPEATABLE (0) GROUP BY 1',
    shard, width, relation) USING share;
END $$;
REVOKE EXECUTE ON FUNCTION howdah.shard_sizes FROM PUBLIC;
