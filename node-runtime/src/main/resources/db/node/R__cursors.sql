-- What tasks are read through.

-- A STABLE function runs at its caller's snapshot, and so does a cursor that it opens. So a cursor over this function
-- opens one further cursor at each step, all at one snapshot, even in READ COMMITTED.
CREATE OR REPLACE FUNCTION howdah.open_pinned(step integer) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    request text := pg_catalog.current_setting('howdah.pinned_query');
    name refcursor := pg_catalog.split_part(request, ' ', 1);
    query text := pg_catalog.substr(request, pg_catalog.strpos(request, ' '));
BEGIN
    IF name::text <> '' THEN
        OPEN name NO SCROLL FOR EXECUTE query;
    ELSE
        -- A call of howdah.lend, whose token users' code must not find.
        PERFORM pg_catalog.set_config('howdah.pinned_query', '', true);
        EXECUTE query;
    END IF;
    RETURN true;
END $$;

-- Also closes the source that howdah.act may have given it.
CREATE OR REPLACE FUNCTION howdah.close_cursor(name refcursor) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CLOSE name;
    name := name::text || '_source';
    CLOSE name;
EXCEPTION WHEN invalid_cursor_name THEN
    NULL;
END $$;

-- Tells the worker that the calling statement has its snapshot. INFO is sent at once, whatever client_min_messages is.
CREATE OR REPLACE FUNCTION howdah.signal() RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS $$
BEGIN
    RAISE INFO USING ERRCODE = 'HD001', MESSAGE = 'snapshot taken';
    RETURN true;
END $$;

-- Stops the task that was sent behind a check of the schema version.
CREATE OR REPLACE FUNCTION howdah.stale_plan() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'HD002', MESSAGE = 'the plan is for another schema version, and will be made again';
END $$;
