-- What ANALYZE last found on a foreign table's segments. The shell's own figures would not do: VACUUM resets them.
CREATE TABLE howdah.foreign_statistics (
    relation regclass PRIMARY KEY REFERENCES howdah.foreign_table ON DELETE CASCADE,
    row_count double precision NOT NULL,
    -- How many different values each column has, by its number.
    distinct_values jsonb NOT NULL
);


-- As with pg_stats, only a role that may read a table learns of its values.
CREATE VIEW howdah.foreign_stats AS
SELECT relation, row_count, CASE WHEN has_table_privilege(relation, 'SELECT') THEN distinct_values ELSE '{}' END AS distinct_values
FROM howdah.foreign_statistics;
GRANT SELECT ON howdah.foreign_stats TO PUBLIC;
