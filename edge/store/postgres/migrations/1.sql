CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA IF NOT EXISTS semblance;

CREATE TABLE semblance.layout (
    version integer NOT NULL,
    identity uuid NOT NULL DEFAULT gen_random_uuid(),
    -- A coordinator has shards. A shard has its coordinator's identity, and a place among them.
    shards integer NOT NULL DEFAULT 0,
    coordinator uuid,
    place integer,
    tokens_required boolean NOT NULL DEFAULT false
);
INSERT INTO semblance.layout (version) VALUES (1);

CREATE TABLE semblance.tokens (
    hash text PRIMARY KEY,
    record text NOT NULL,
    number bigint GENERATED ALWAYS AS IDENTITY
);

CREATE TABLE semblance.collections (
    number integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name bytea NOT NULL UNIQUE,
    profile text NOT NULL,
    dims integer NOT NULL DEFAULT 0,
    total float8 NOT NULL DEFAULT 0,
    -- Basis 0 stands for none.
    basis bigint NOT NULL DEFAULT 0,
    trained_at bigint NOT NULL DEFAULT 0,
    -- Whether an HNSW index is wanted, and the basis that has one.
    hnsw boolean NOT NULL DEFAULT false,
    graph bigint NOT NULL DEFAULT 0
);

CREATE TABLE semblance.bases (
    collection integer NOT NULL REFERENCES semblance.collections ON DELETE CASCADE,
    id bigint NOT NULL,
    directions bytea NOT NULL,
    centres real[] NOT NULL,
    PRIMARY KEY (collection, id)
);

-- The rest is what shards hold. A key is 13 bytes of a hash of the collection and the ID, then
-- 3 of a window's number. Spread is more of that hash, and chooses the shard.

CREATE TABLE semblance.items (
    key uuid PRIMARY KEY,
    spread integer NOT NULL,
    collection integer NOT NULL,
    windows integer NOT NULL,
    id bytea NOT NULL,
    origin bytea NOT NULL,
    tags bigint[],
    meta bytea
);
-- A B-tree cannot hold the longest IDs whole.
CREATE INDEX ON semblance.items (collection, substr(id, 1, 1024));
CREATE INDEX ON semblance.items USING gin (tags) WHERE tags IS NOT NULL;

CREATE TABLE semblance.windows (
    key uuid PRIMARY KEY,
    spread integer NOT NULL,
    collection integer NOT NULL,
    bits bigint NOT NULL,
    self float8 NOT NULL,
    part boolean NOT NULL,
    mean halfvec,
    signature bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE semblance.windows ALTER mean SET STORAGE PLAIN, ALTER signature SET STORAGE EXTERNAL;
CREATE INDEX ON semblance.windows (collection);

-- A search passes over this table. A window with no projection is in cell -1.
CREATE TABLE semblance.bounds (
    key uuid PRIMARY KEY,
    spread integer NOT NULL,
    collection integer NOT NULL,
    basis bigint NOT NULL,
    bits bigint NOT NULL,
    cell smallint NOT NULL,
    part boolean NOT NULL,
    head halfvec,
    whole halfvec
);
-- Any other storage would have each vector copied before it is read.
ALTER TABLE semblance.bounds ALTER head SET STORAGE PLAIN, ALTER whole SET STORAGE PLAIN;
CREATE INDEX ON semblance.bounds (collection, basis, cell);

-- Each shard counts its own rows, so that the counts commit with them. It has a row for
-- basis 0 from the collection's creation, by which a search knows that it has heard from all.
CREATE TABLE semblance.counts (
    collection integer NOT NULL,
    basis bigint NOT NULL,
    shard integer NOT NULL DEFAULT 0,
    items bigint NOT NULL DEFAULT 0,
    windows bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (collection, basis)
);

CREATE FUNCTION semblance.recount() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sign integer := TG_ARGV[0];
BEGIN
    INSERT INTO semblance.counts AS c (collection, basis, items, windows)
    SELECT collection, basis, sign * count(*) FILTER (WHERE substr(uuid_send(key), 14) = '\x000000'), sign * count(*)
    FROM changed GROUP BY collection, basis
    ON CONFLICT (collection, basis) DO UPDATE SET items = c.items + excluded.items, windows = c.windows + excluded.windows;
    RETURN NULL;
END $$;

CREATE TRIGGER count_in AFTER INSERT ON semblance.bounds REFERENCING NEW TABLE AS changed EXECUTE FUNCTION semblance.recount('1');
CREATE TRIGGER count_out AFTER DELETE ON semblance.bounds REFERENCING OLD TABLE AS changed EXECUTE FUNCTION semblance.recount('-1');
