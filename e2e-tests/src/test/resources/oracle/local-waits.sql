-- Sessions wait for one another on a local table as they do on one PostgreSQL.
CREATE TABLE counters (id int PRIMARY KEY, n int);
INSERT INTO counters VALUES (1, 0), (2, 0);

1: BEGIN;
1: UPDATE counters SET n = n + 1 WHERE id = 1;
2&: DELETE FROM counters WHERE n = 0 RETURNING id;
3&: UPDATE counters SET n = n + 10 WHERE id = 1 RETURNING n;
1: COMMIT;
2<: ;
3<: ;
-- returns: [["1", "11"]]
SELECT * FROM counters;
