-- Code that writes where a statement does not show it.
CREATE TABLE audit (k int, UNIQUE (k) DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE t (k int PRIMARY KEY) DISTRIBUTED BY (k);
CREATE TABLE ref (k int PRIMARY KEY) DISTRIBUTED REPLICATED;
CREATE FUNCTION note(int) RETURNS int LANGUAGE sql AS 'INSERT INTO audit VALUES ($1) RETURNING k';
CREATE FUNCTION copied(int) RETURNS int LANGUAGE sql AS 'INSERT INTO ref VALUES ($1) RETURNING k';

-- Behind a function that claims to be STABLE.
CREATE FUNCTION look(int) RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN note($1); END';
CREATE FUNCTION peek(int) RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN copied($1); END';
SELECT look(1);
SELECT look(1);
INSERT INTO t VALUES (1);
SELECT peek(1);
SELECT * FROM ref JOIN t USING (k) WHERE t.k = 1;

-- Behind a policy of a local table. The commit's error is the client's, and undoes what the workers have.
CREATE TABLE watched (k int);
INSERT INTO watched VALUES (2);
ALTER TABLE watched ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY noted ON watched USING (note(k) > 0);
howdah: TABLE watched;
-- refuse: 23505
TABLE watched;
howdah: BEGIN;
howdah: TABLE watched;
howdah: INSERT INTO t VALUES (2);
-- refuse: 23505
COMMIT;
TABLE t;
