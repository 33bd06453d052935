-- A plan is made for the workers of its schema version, and so reads both in the user's transaction.
GRANT SELECT (id, state) ON howdah.worker TO ${user_role};

-- Long work on the cluster. A job keeps no plan: one that resumes looks at the cluster and does what is left.
CREATE TABLE howdah.job (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  kind text NOT NULL,
  request jsonb NOT NULL,
  state text NOT NULL DEFAULT 'QUEUED' CHECK (state IN ('QUEUED', 'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED')),
  cancelling boolean NOT NULL DEFAULT false,
  done bigint NOT NULL DEFAULT 0,
  total bigint NOT NULL DEFAULT 0,
  unit text NOT NULL,
  message text NOT NULL DEFAULT '',
  result jsonb,
  error jsonb,
  created_at timestamptz NOT NULL DEFAULT now(),
  started_at timestamptz,
  finished_at timestamptz
);
CREATE INDEX unfinished_job ON howdah.job (id) WHERE finished_at IS NULL;
