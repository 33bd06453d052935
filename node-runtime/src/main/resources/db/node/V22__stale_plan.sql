-- Stops a read that checks the schema version in its own text, and finds another.
CREATE FUNCTION howdah.stale_plan() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'HD002', MESSAGE = 'the plan is for another schema version, and will be made again';
END $$;
