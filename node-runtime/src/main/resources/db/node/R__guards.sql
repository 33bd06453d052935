-- What keeps a server from answering for rows that it does not have, and from storing rows that it does not own.

-- Fails the statement with 0A000, whatever the calling code then does. A handler can catch any error, but not the
-- notice before it, on which Howdah fails the statement. On Howdah's own connections the error is also one that WHEN
-- OTHERS lets pass, so that the code stops at once, and a loop that tries again does not run for ever.
CREATE OR REPLACE FUNCTION howdah.refuse(message text, hint text) RETURNS void LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
    RAISE INFO USING ERRCODE = 'HD003', MESSAGE = message, HINT = hint;
    RAISE USING MESSAGE = message, HINT = hint, ERRCODE = CASE pg_catalog.current_setting('howdah.reads_notices', true)
        WHEN 'on' THEN 'assert_failure' ELSE 'feature_not_supported' END;
END $$;

-- Seals

-- IMMUTABLE, so that it is called while a statement is planned, even though the table has no rows.
CREATE OR REPLACE FUNCTION howdah.sealed(relation regclass, placement text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    callers text;
BEGIN
    -- PostgreSQL validates a foreign key with a query of this shape. The servers that have the rows validate it too.
    GET DIAGNOSTICS callers = PG_CONTEXT;
    IF callers ~ '^[^\n]*\n[^\n]*SELECT fk\.".* fk (LEFT OUTER )?JOIN .* pk ON [(] pk\.".* OPERATOR[(]' THEN
        RETURN true;
    ELSIF placement = 'local' THEN
        PERFORM howdah.refuse(pg_catalog.format('code that runs on a worker cannot use local table %s', relation),
            'Make it a reference table to read it there, or distribute it to write it there.');
    END IF;
    PERFORM howdah.refuse(pg_catalog.format('a function, trigger or DO block cannot use distributed table %s', relation),
        'Send the statement by itself, or put the query in a view.');
END $$;

-- Triggers

-- Lets through only a statement that the coordinator sends to all servers. The arguments are a message and a hint.
CREATE OR REPLACE FUNCTION howdah.refuse_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.pg_trigger_depth() > 1 OR pg_catalog.current_setting('howdah.maintaining', true) IS DISTINCT FROM 'on' THEN
        PERFORM howdah.refuse(pg_catalog.format(TG_ARGV[0], TG_RELID::regclass), TG_ARGV[1]);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION howdah.catch_stray() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.current_setting('howdah.rekeying', true) IS DISTINCT FROM 'on' THEN
        PERFORM howdah.refuse(
            pg_catalog.format(
                'a trigger, function or foreign key gave a row of %s a distribution key of another worker', TG_RELID::regclass),
            'Set the distribution key in the statement itself.');
    END IF;
    INSERT INTO howdah.stray VALUES (TG_RELID, NEW.ctid);
    RETURN NULL;
END $$;
