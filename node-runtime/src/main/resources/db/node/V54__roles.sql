-- Every role plans and runs statements, so all that can connect may read what the tokens' role could.
GRANT USAGE ON SCHEMA howdah, howdah_scratch TO PUBLIC;
GRANT SELECT ON howdah.schema_version, howdah.owned_shards, howdah.stray, howdah.locked_relation, howdah.emptied, howdah.departure TO PUBLIC;
GRANT SELECT (cluster, worker) ON howdah.identity TO PUBLIC;

-- R__planning.sql makes it again, with one more argument.
DROP FUNCTION howdah.lock_rows(bigint[], tid[], text, text);
