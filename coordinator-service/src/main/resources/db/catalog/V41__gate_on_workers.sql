DROP TABLE howdah.commit_gate;
