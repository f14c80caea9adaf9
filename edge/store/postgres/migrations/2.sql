-- An item of a profile for copies has a fingerprint in place of windows and bounds. Shards hold both tables.
-- Item is the first 8 bytes of the key, and is how postings name it.

CREATE TABLE semblance.fingerprints (
    item bigint PRIMARY KEY,
    key uuid NOT NULL,
    spread integer NOT NULL,
    collection integer NOT NULL,
    fingerprint bytea NOT NULL
) WITH (toast_tuple_target = 8160);
-- Words are as good as random, so compressing them gains nothing.
ALTER TABLE semblance.fingerprints ALTER fingerprint SET STORAGE EXTERNAL;
CREATE INDEX ON semblance.fingerprints (collection);

-- The inverted index. A search reads only the first of these two B-trees. Second is 0 for a picture.
CREATE TABLE semblance.postings (
    item bigint NOT NULL,
    spread integer NOT NULL,
    collection integer NOT NULL,
    word integer NOT NULL,
    second integer NOT NULL
) WITH (autovacuum_vacuum_insert_scale_factor = 0.05);
CREATE INDEX ON semblance.postings (collection, word, item, second);
CREATE INDEX ON semblance.postings (item);
-- A sample would suggest far fewer words than there are, and so a pass over the whole table.
ALTER TABLE semblance.postings ALTER word SET (n_distinct = -0.5);

CREATE FUNCTION semblance.recount_fingerprints() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sign integer := TG_ARGV[0];
BEGIN
    UPDATE semblance.counts c SET items = c.items + sign * totals.items
    FROM (SELECT collection, count(*) AS items FROM changed GROUP BY collection) totals
    WHERE c.collection = totals.collection AND c.basis = 0;
    RETURN NULL;
END $$;

CREATE TRIGGER count_in AFTER INSERT ON semblance.fingerprints REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION semblance.recount_fingerprints('1');
CREATE TRIGGER count_out AFTER DELETE ON semblance.fingerprints REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION semblance.recount_fingerprints('-1')
