-- A foreign key holds while its tables are placed, in any order.
CREATE TABLE plans (plan text PRIMARY KEY);
CREATE TABLE accounts (account int PRIMARY KEY, plan text REFERENCES plans);
CREATE TABLE users (account int REFERENCES accounts ON UPDATE CASCADE ON DELETE CASCADE, id int, PRIMARY KEY (account, id));
INSERT INTO plans VALUES ('free'), ('pro');
INSERT INTO accounts SELECT g, 'free' FROM generate_series(1, 20) g;
howdah: SELECT create_distributed_table('accounts', 'account');
howdah: SELECT create_reference_table('plans');
INSERT INTO users VALUES (20, 1);
DO $$ BEGIN INSERT INTO users VALUES (20, 2); END $$;
howdah: SELECT create_distributed_table('users', 'id');
INSERT INTO users VALUES (21, 1);
howdah: SELECT undistribute_table('users'), create_distributed_table('users', 'account', colocate_with => 'none');
INSERT INTO users VALUES (21, 1);
howdah: SELECT undistribute_table('users'), create_reference_table('users');
DELETE FROM accounts WHERE account = 20;
howdah: SELECT undistribute_table('users'), create_distributed_table('users', 'account');
INSERT INTO users SELECT 1 + g % 19, g FROM generate_series(1, 100) g;
INSERT INTO users VALUES (20, 1);
INSERT INTO accounts VALUES (21, 'none');
DELETE FROM plans WHERE plan = 'free';

-- With rows.
howdah: SELECT undistribute_table('accounts');
INSERT INTO users VALUES (20, 1);
howdah: SELECT undistribute_table('users');
BEGIN;
howdah: SELECT create_distributed_table('accounts', 'account');
SAVEPOINT half;
DELETE FROM accounts;
SELECT count(*) FROM users;
ROLLBACK TO half;
howdah: SELECT create_distributed_table('users', 'account');
DELETE FROM accounts WHERE account = 19;
COMMIT;
SELECT count(*) FROM users;

CREATE TABLE invoices (account int, total int);
INSERT INTO invoices VALUES (1, 5);
ALTER TABLE invoices ADD FOREIGN KEY (account) REFERENCES accounts ON UPDATE CASCADE;
ALTER TABLE invoices ADD FOREIGN KEY (account) REFERENCES accounts ON UPDATE CASCADE NOT VALID;
ALTER TABLE invoices ADD FOREIGN KEY (account) REFERENCES accounts NOT ENFORCED;
CREATE TABLE numbers AS SELECT generate_series(1, 100) AS id;
ALTER TABLE numbers ADD PRIMARY KEY (id);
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

-- An exclusion constraint must have the key.
CREATE UNIQUE INDEX ON users (id) INCLUDE (account);
CREATE UNIQUE INDEX CONCURRENTLY ON users (id);
-- refuse: 0A000
ALTER TABLE users ADD EXCLUDE (id WITH =);
ALTER TABLE users ADD EXCLUDE (id WITH =, account WITH =);
