-- PostgreSQL says that a notification is from a backend of the catalog's, which clients do not know. So this one goes just
-- before it, and names the session. With the digest, it is dropped as a duplicate exactly when the other is.
CREATE OR REPLACE FUNCTION howdah.name_sender(process integer, channel text, payload text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
SELECT pg_notify('howdah.sender', encode(sha256(convert_to(concat(channel, ' ', payload), 'UTF8')), 'hex') || ' ' || process)
$$;

CREATE OR REPLACE FUNCTION howdah.pg_notify(process integer, channel text, payload text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM howdah.name_sender(process, channel, payload);
    PERFORM pg_notify(channel, payload);
END $$;

CREATE OR REPLACE FUNCTION howdah.pg_listening_channels(channels jsonb) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
SELECT jsonb_array_elements_text(channels)
$$;
