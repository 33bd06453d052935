-- What stands for now() and its kin in the workers' functions and defaults: the time that the coordinator sent.
CREATE OR REPLACE FUNCTION howdah.now() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(nullif(current_setting('howdah.now', true), '')::timestamptz, pg_catalog.now());

CREATE OR REPLACE FUNCTION howdah.statement_timestamp() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(nullif(current_setting('howdah.statement_time', true), '')::timestamptz, pg_catalog.statement_timestamp());

CREATE OR REPLACE FUNCTION howdah.transaction_timestamp() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE RETURN howdah.now();

CREATE OR REPLACE FUNCTION howdah."current_date"() RETURNS date LANGUAGE sql STABLE PARALLEL SAFE RETURN howdah.now()::date;

CREATE OR REPLACE FUNCTION howdah."current_timestamp"(digits integer DEFAULT 6) RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog.timestamptz(howdah.now(), digits);

CREATE OR REPLACE FUNCTION howdah."localtimestamp"(digits integer DEFAULT 6) RETURNS timestamp LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog."timestamp"(howdah.now()::timestamp, digits);

CREATE OR REPLACE FUNCTION howdah."current_time"(digits integer DEFAULT 6) RETURNS timetz LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog.timetz(howdah.now()::timetz, digits);

CREATE OR REPLACE FUNCTION howdah."localtime"(digits integer DEFAULT 6) RETURNS time LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog."time"(howdah.now()::time, digits);
