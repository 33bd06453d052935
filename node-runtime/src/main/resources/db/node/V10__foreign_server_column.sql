-- Stands for the hidden column of the foreign table whose tableoid it is given, so that PostgreSQL can analyse a
-- statement and store a view. The planner replaces each call, so one that runs was for another kind of table.
CREATE FUNCTION howdah.gp_foreign_server(relation oid) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE undefined_column USING MESSAGE = 'only a foreign table has the column "gp_foreign_server"';
END $$;
