REVOKE INSERT, DELETE ON howdah.reference_change FROM ${user_role};
