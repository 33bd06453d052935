ALTER TABLE task ADD COLUMN cost numeric(10, 2) NOT NULL DEFAULT 0 CHECK (cost >= 0);
CREATE INDEX ON task (id);
