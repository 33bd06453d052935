-- What a statement gets in place of set_config() and current_setting() of client_encoding. A coordinator converts its
-- client's text, and this connection must stay in UTF8.

CREATE OR REPLACE FUNCTION howdah.set_config(supported text[], given text, is_local boolean) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    name text := pg_catalog.pg_encoding_to_char(pg_catalog.pg_char_to_encoding(given));
BEGIN
    IF name = '' THEN
        RAISE invalid_parameter_value USING MESSAGE = pg_catalog.format('invalid value for parameter "client_encoding": "%s"', given);
    ELSIF name <> ALL (supported) THEN
        RAISE feature_not_supported USING MESSAGE = pg_catalog.format('client_encoding %s is not supported', name),
            HINT = 'Use UTF8, and convert the text in the client.';
    END IF;
    RETURN pg_catalog.set_config('howdah.client_encoding', name, is_local);
END $$;

CREATE OR REPLACE FUNCTION howdah.current_setting(encoding text) RETURNS text LANGUAGE sql STABLE RETURN encoding;
