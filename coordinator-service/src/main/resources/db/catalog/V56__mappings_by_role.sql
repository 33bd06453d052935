-- Its first body names the columns. R__foreign.sql makes it again.
DROP FUNCTION howdah.user_mappings(uuid);

-- A mapping is for one role, or with 0 for PUBLIC. Those that were for the one role of users' SQL are now the tokens' role's.
ALTER TABLE howdah.user_mapping ALTER is_public TYPE oid
    USING CASE WHEN is_public THEN 0::oid ELSE '${user_role}'::text::regrole::oid END;
ALTER TABLE howdah.user_mapping RENAME is_public TO role;
