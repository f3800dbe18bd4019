-- The spend ledger. Its format version, the user_version pragma, is the number of
-- scripts in this folder that it has run. A released script never changes.

-- What counts against the daily caps. id is that of the decision that allowed it.
CREATE TABLE spends (
    id         INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL,
    budget     TEXT NOT NULL,
    micro_usd  INTEGER NOT NULL CHECK (micro_usd >= 0),
    at_ms      INTEGER NOT NULL,
    chain_time INTEGER NOT NULL -- Unix seconds; 0: not known
) STRICT;

-- One row: a digest of spends. SQLite notices a broken page but not a changed
-- number, and a changed number could read as money left to spend.
CREATE TABLE seal (digest TEXT NOT NULL) STRICT;
INSERT INTO seal VALUES ('');

-- The audit log.
CREATE TABLE decisions (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    at_ms     INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    outcome   TEXT NOT NULL,
    micro_usd INTEGER NOT NULL,
    policy    TEXT NOT NULL,
    wallet    TEXT NOT NULL,
    summary   TEXT NOT NULL,
    rules     TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX decisions_by_outcome ON decisions (outcome, id);
