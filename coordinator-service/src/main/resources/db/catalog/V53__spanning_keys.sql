-- Set where the reason is a key that spans servers. An UPDATE is then stepped only if it assigns to one of them.
ALTER TABLE howdah.stepped_write ADD COLUMN columns text[];
