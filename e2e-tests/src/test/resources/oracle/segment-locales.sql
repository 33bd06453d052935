-- What depends on a server's version, collation or zone data runs on the segments that have the cluster's.
-- East has an older version and another encoding, so it sends its 300 rows. West has another collation and zone.
-- include: segments.fixture
-- stats: rowsFromSegments == 302
SELECT count(*) FROM sales WHERE note ~* '^É';
-- stats: rowsFromSegments == 2
SELECT count(*) FROM sales WHERE (note ~ '^[[:upper:]]' OR note SIMILAR TO '%(uro|air)') AND gp_foreign_server <> '${case}_east';
-- stats: rowsFromSegments <= 312
SELECT lower(note), count(*), max(upper(note)), min(regexp_replace(note, '\w', '_')) FROM sales GROUP BY 1 ORDER BY 1;
-- stats: rowsFromSegments <= 306
SELECT id, initcap(note) FROM sales ORDER BY upper(note) DESC NULLS LAST, id LIMIT 3;
-- stats: rowsFromSegments == 9
SELECT id, upper(note) FROM sales ORDER BY sold LIMIT 3;
SELECT DISTINCT shop FROM sales WHERE note NOT ILIKE ALL (ARRAY['a%', '%É%']);
SELECT count(*) FROM sales WHERE note ILIKE '%日本%';
SELECT count(*) FROM sales WHERE note ~ '(';
SELECT count(*) FROM sales WHERE lower(note COLLATE "C") = 'éclair' OR upper(note COLLATE "C") = 'ÉCLAIR';
SELECT count(*), count(h.shop) FROM sales s LEFT JOIN shops h ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server AND title ILIKE 'E%';
SELECT count(*) FROM sales s JOIN shops h USING (shop, gp_foreign_server) WHERE lower(title) ~ 't [1-3]' AND s.id % 2 = 0;

-- Any segment can tell for ASCII. East sends its 43 matches, and the 86 rows that have other letters.
-- stats: rowsFromSegments == 131
SELECT count(*) FROM sales WHERE note ILIKE 'ZO%';
-- stats: rowsFromSegments == 131
SELECT count(*) FROM sales WHERE lower(note) = 'zoo';

-- ICU would give other answers than the cluster's collation.
west: INSERT INTO shops VALUES (20, 'Straße'), (21, 'ΟΔΟΣ'), (22, 'İ'), (23, U&'\212A');
oracle: INSERT INTO shops SELECT *, '${case}_west' FROM (VALUES (20, 'Straße'), (21, 'ΟΔΟΣ'), (22, 'İ'), (23, U&'\212A')) v;
SELECT upper(title), lower(title), title ILIKE 'i', title ILIKE 'k' FROM shops WHERE shop >= 20;

-- Zones. Whether east has the cluster's data depends on the builds.
-- stats: rowsFromSegments <= 32
SELECT date_trunc('month', at), count(*) FROM sales GROUP BY 1 ORDER BY 1;
SET TimeZone = 'America/St_Johns';
-- stats: rowsFromSegments <= 330
SELECT date_trunc('month', at), count(*) FROM sales GROUP BY 1 ORDER BY 1;
-- stats: rowsFromSegments <= 310
SELECT id FROM sales WHERE at::date = '2027-03-14' OR date_trunc('day', sold) = '2027-11-07' ORDER BY id;
-- stats: rowsFromSegments <= 310
SELECT date_trunc('year', at, 'Australia/Lord_Howe'), max(at AT TIME ZONE 'Asia/Kathmandu') FROM sales GROUP BY 1;
SELECT date_trunc('year', at, 'Nowhere/Land') FROM sales;
SELECT date_trunc('year', at, 'Nowhere/Land') FROM sales WHERE id < 0;
-- This abbreviation has another offset in the segments' own set.
SET timezone_abbreviations = 'India';
SELECT max(at AT TIME ZONE 'IST') FROM sales;
RESET timezone_abbreviations;
SET TimeZone = 'UTC';

BEGIN ISOLATION LEVEL REPEATABLE READ;
DECLARE matches CURSOR FOR SELECT id FROM sales WHERE note ~ 'oo$' ORDER BY id;
FETCH 3 FROM matches;
SELECT count(*) FROM sales WHERE note ~ 'oo$';
MOVE 200 IN matches;
FETCH 3 FROM matches;
COMMIT;
howdah: DROP SERVER ${case}_east, ${case}_west, ${case}_north CASCADE;
