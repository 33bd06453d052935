-- Every stored row. Sequences skip values after a crash, so no drawn value is compared.
SELECT body FROM notes;
TABLE countries;
TABLE teams;
SELECT team, fee, doubled FROM members;
SELECT count(*) = count(DISTINCT id) FROM members;
TABLE clicks;
TABLE by_text;
TABLE by_uuid;
TABLE by_date;
TABLE by_numeric;
TABLE by_mood;
SELECT tableoid::regclass::text, * FROM readings;
SELECT count(*), count(DISTINCT changed) FROM docs;
TABLE secrets;
TABLE fees;
TABLE early_clicks;
TABLE pages;
SELECT title, members FROM shops JOIN teams ON team = shop;

-- Keys still lead to their rows.
-- stats: workers == 1
SELECT fee FROM teams JOIN members USING (team) WHERE team = 7;
-- stats: workers == 1
SELECT value FROM february WHERE device = 3;
SELECT g FROM by_text WHERE k IN ('k1', 'k2', 'k3');
SELECT g FROM by_uuid WHERE k = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b';
SELECT g FROM by_date WHERE k = '2026-01-09';
SELECT g FROM by_numeric WHERE k = 2.5;
SELECT g FROM by_mood WHERE k = 'calm';
