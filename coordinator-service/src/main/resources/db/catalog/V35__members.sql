-- A worker whose database has one of these ids comes back only if an administrator adds it.
CREATE TABLE howdah.removed_worker (id integer PRIMARY KEY);

-- The coordinators that others may call. Each renews its row while it runs, and gets a new id when it starts.
CREATE TABLE howdah.coordinator (address text PRIMARY KEY, id text NOT NULL, seen_at timestamptz NOT NULL);
