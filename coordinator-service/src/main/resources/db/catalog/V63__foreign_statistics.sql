-- What ANALYZE last found on a foreign table's segments. The shell's own figures would not do: VACUUM resets them.
CREATE TABLE howdah.foreign_statistics (
    relation regclass PRIMARY KEY REFERENCES howdah.foreign_table ON DELETE CASCADE,
    row_count double precision NOT NULL,
    -- How many different values each column has, by its number.
    distinct_values jsonb NOT NULL
);

GRANT SELECT ON howdah.foreign_statistics TO PUBLIC;
