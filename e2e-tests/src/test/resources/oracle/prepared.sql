-- PREPARE, EXECUTE, DEALLOCATE and DISCARD.
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE DOMAIN code AS varchar(3);
CREATE TABLE t (k int PRIMARY KEY, v text, m mood) DISTRIBUTED BY (k);
CREATE SEQUENCE s;
PREPARE put AS INSERT INTO t VALUES ($1, $2, $3) RETURNING *;
PREPARE find (int) AS SELECT * FROM t WHERE k = $1;
PREPARE page (bigint, unknown) AS SELECT k FROM t WHERE v > $2 ORDER BY k LIMIT $1;
PREPARE unused (int, code, date) AS SELECT k, $2 FROM t ORDER BY k;
PREPARE "No Parameters" AS SELECT count(*) FROM t;
EXECUTE put (1, 'one', 'low');
EXECUTE put (1 + 1, 22, NULL);
EXECUTE put (2.6, upper('three'), 'high');
EXECUTE put (nextval('s') + 3, E'a\tb', enum_first(NULL::mood));
-- stats: workers == 1
EXECUTE find (1);
-- stats: workers == 1
EXECUTE find (currval('s') + 3);
EXECUTE find ('3');
EXECUTE page (2, '');
EXECUTE unused (1, 'abc', '2026-01-01');
EXECUTE "No Parameters";
EXECUTE "No Parameters" (1);
BEGIN READ ONLY;
EXECUTE find (-(-2));
EXECUTE find (abs(-2));
EXECUTE put (9, 'nine', 'low');
ROLLBACK;

-- Arguments are coerced as by assignment.
EXECUTE find ('1'::text);
EXECUTE find (true);
EXECUTE find ('one');
EXECUTE find (3000000000);
EXECUTE find ((SELECT 1));
EXECUTE find (1 / 0);
EXECUTE find (k);
EXECUTE unused (1, 'abcd', '2026-01-01');
EXECUTE unused (1, 'abc', 'no date');
EXECUTE find;
EXECUTE find (1, 2);
EXECUTE find ();
EXECUTE find (1,);
EXECUTE missing;
PREPARE find AS SELECT 1;
PREPARE bad (nothing) AS SELECT 1;
PREPARE bad AS SELECT missing FROM t;
PREPARE bad AS SELECT $2::int;
PREPARE bad AS DROP TABLE t;

-- They outlive a rollback, and follow the schema.
BEGIN;
PREPARE kept AS UPDATE t SET v = $2 WHERE k = $1;
ROLLBACK;
ALTER TABLE t ADD extra int;
EXECUTE kept (1, 'uno');
DEALLOCATE PREPARE kept;
DEALLOCATE kept;
DEALLOCATE ALL;
EXECUTE find (1);

CREATE TEMP TABLE scratch (k int);
DISCARD TEMP;
SELECT * FROM scratch;
DISCARD SEQUENCES;
SELECT currval('s');
DISCARD PLANS;
DISCARD NOTHING;
BEGIN;
DISCARD ALL;
ROLLBACK;
1: CREATE TEMP TABLE scratch (k int);
1: PREPARE p AS SELECT 1;
1: DECLARE c CURSOR WITH HOLD FOR SELECT k FROM t;
1: SET work_mem = '7MB';
1: SELECT pg_advisory_lock(4711);
1: DISCARD ALL;
1: SELECT * FROM scratch;
1: EXECUTE p;
1: FETCH c;
1: SELECT current_setting('work_mem') = '7MB';
SELECT pg_try_advisory_xact_lock(4711);

-- An output may be named like the command.
CREATE TABLE named_execute AS SELECT 1 AS execute FROM generate_series(1, 2);
PREPARE names_execute AS SELECT 1 AS execute FROM named_execute;
CREATE TABLE named_execute_too AS EXECUTE names_execute;
SELECT * FROM named_execute_too;

DEALLOCATE ALL;
PREPARE listed (int) AS SELECT $1, $2::date;
SELECT name, statement, parameter_types, result_types, from_sql, prepare_time < clock_timestamp() + '1 h'
FROM pg_prepared_statements WHERE from_sql;
DEALLOCATE listed;
SELECT count(*) FROM pg_prepared_statements WHERE from_sql;
