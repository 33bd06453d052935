-- Rises every second while the worker answers. A copy of the catalog is left behind.
CREATE TABLE howdah.beat (worker integer PRIMARY KEY, beat bigint NOT NULL);
