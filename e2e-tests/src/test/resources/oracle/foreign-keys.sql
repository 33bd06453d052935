-- A foreign key holds where each child row is on a server that has its parent. Elsewhere it is refused.
CREATE TABLE plans (plan text PRIMARY KEY);
CREATE TABLE accounts (account int PRIMARY KEY, plan text REFERENCES plans);
CREATE TABLE users (account int REFERENCES accounts ON UPDATE CASCADE ON DELETE CASCADE, id int, PRIMARY KEY (account, id));
INSERT INTO plans VALUES ('free'), ('pro');
INSERT INTO accounts SELECT g, 'free' FROM generate_series(1, 20) g;
-- refuse: 0A000
SELECT create_distributed_table('accounts', 'account');
howdah: SELECT create_reference_table('plans'), create_distributed_table('accounts', 'account');
-- The child is local and empty, and has to stay so.
-- refuse: 0A000
INSERT INTO users VALUES (1, 1);
-- refuse: 0A000
DO $$ BEGIN INSERT INTO users VALUES (1, 1); END $$;
DELETE FROM accounts WHERE account = 20;
-- refuse: 0A000
SELECT create_distributed_table('users', 'id');
-- refuse: 0A000
SELECT create_distributed_table('users', 'account', colocate_with => 'none');
-- refuse: 0A000
SELECT create_reference_table('users');
howdah: SELECT create_distributed_table('users', 'account');
INSERT INTO users SELECT 1 + g % 19, g FROM generate_series(1, 100) g;
INSERT INTO users VALUES (20, 1);
INSERT INTO accounts VALUES (21, 'none');
DELETE FROM plans WHERE plan = 'free';

-- With rows, parent and child change together.
-- refuse: 0A000
SELECT undistribute_table('users');
-- refuse: 0A000
SELECT undistribute_table('accounts');
howdah: SELECT undistribute_table('users'), undistribute_table('accounts');
BEGIN;
howdah: SELECT create_distributed_table('accounts', 'account');
SAVEPOINT half;
-- refuse: 0A000
DELETE FROM accounts;
ROLLBACK TO half;
howdah: SELECT create_distributed_table('users', 'account');
DELETE FROM accounts WHERE account = 19;
COMMIT;
SELECT count(*) FROM users;

CREATE TABLE invoices (account int, total int);
INSERT INTO invoices VALUES (1, 5);
-- refuse: 0A000
ALTER TABLE invoices ADD FOREIGN KEY (account) REFERENCES accounts;
-- refuse: 0A000
ALTER TABLE invoices ADD FOREIGN KEY (account) REFERENCES accounts NOT VALID;
ALTER TABLE invoices ADD FOREIGN KEY (account) REFERENCES accounts NOT ENFORCED;
CREATE TABLE numbers AS SELECT generate_series(1, 100) AS id;
ALTER TABLE numbers ADD PRIMARY KEY (id);
-- refuse: 0A000
ALTER TABLE users ADD FOREIGN KEY (id) REFERENCES numbers;
howdah: SELECT create_reference_table('numbers');
ALTER TABLE users ADD CONSTRAINT numbered FOREIGN KEY (id) REFERENCES numbers NOT VALID;
ALTER TABLE users VALIDATE CONSTRAINT numbered;
ALTER TABLE invoices ADD FOREIGN KEY (total) REFERENCES numbers;
UPDATE invoices SET total = 500;

-- A new key takes the rows that cascade from it along to its worker.
UPDATE accounts SET account = account + 100 WHERE account < 15;
SELECT account, count(*) FROM accounts JOIN users USING (account) GROUP BY 1 ORDER BY 1;
SELECT count(*) FROM users WHERE account = 101;
SELECT count(*) FROM users WHERE account = 102;
SELECT count(*) FROM users WHERE account = 103;
UPDATE users SET account = 15 WHERE account = 101;
ALTER TABLE users ALTER CONSTRAINT numbered DEFERRABLE;
UPDATE accounts SET account = account + 100;

-- Only a constraint that has the key can be checked by one worker.
-- refuse: 0A000
CREATE UNIQUE INDEX ON users (id) INCLUDE (account);
-- refuse: 0A000
CREATE UNIQUE INDEX CONCURRENTLY ON users (id);
-- refuse: 0A000
ALTER TABLE users ADD EXCLUDE (id WITH =);
ALTER TABLE users ADD EXCLUDE (id WITH =, account WITH =);
