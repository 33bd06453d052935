REVOKE INSERT, DELETE ON howdah.stray FROM ${user_role};
