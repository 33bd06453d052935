-- Shuts out the coordinators of older protocols, which may still run. It comes before the migrations, since they would
-- wait for those coordinators' locks, and change the schema under their transactions.
DO $fence$
DECLARE
    stored integer;
BEGIN
    -- Flyway runs this outside its own lock.
    LOCK howdah.flyway_schema_history IN SHARE UPDATE EXCLUSIVE MODE;
    IF to_regclass('howdah.protocol') IS NULL THEN
        CREATE TABLE howdah.protocol AS SELECT 1 AS version;
    END IF;
    SELECT version INTO STRICT stored FROM howdah.protocol;
    IF stored > ${protocol} THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the catalog is at protocol %s, and this coordinator speaks protocol ${protocol}', stored),
            HINT = 'Run the newer release of Howdah, or restore a backup from before the upgrade.';
    END IF;
    UPDATE howdah.protocol SET version = ${protocol} WHERE version < ${protocol};
    IF NOT FOUND OR to_regclass('howdah.identity') IS NULL THEN
        RETURN;
    END IF;

    -- Every release reads the identity on each new connection, before it runs users' SQL there.
    CREATE OR REPLACE FUNCTION howdah.require_protocol() RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    BEGIN
        IF current_setting('howdah.protocol', true) IS DISTINCT FROM '${protocol}' THEN
            RAISE connection_failure USING
                MESSAGE = 'the catalog is at protocol ${protocol}, and this coordinator speaks an older one',
                HINT = 'Run the same release of Howdah on every coordinator and worker.';
        END IF;
        RETURN true;
    END $$;

    -- The first round ends the transactions that ALTER TABLE would wait for, and the second those that came meanwhile.
    FOR round IN 1..2 LOOP
        PERFORM pg_stat_clear_snapshot();
        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND usesysid = '${user_role}'::regrole;
        ALTER TABLE howdah.identity ENABLE ROW LEVEL SECURITY;
    END LOOP;
    DROP POLICY IF EXISTS protocol ON howdah.identity;
    CREATE POLICY protocol ON howdah.identity USING (howdah.require_protocol());
END $fence$;
