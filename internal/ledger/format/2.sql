-- Each swap whose calldata left. id is that of the decision that allowed it.
CREATE TABLE trades (
    id          INTEGER PRIMARY KEY,
    at_ms       INTEGER NOT NULL,
    wallet      TEXT NOT NULL, -- lower case
    quote       TEXT NOT NULL, -- JSON: tokens, amounts, prices and route
    calldata    BLOB NOT NULL,
    searched_to INTEGER        -- the last block searched for its fills; NULL once none can come
) STRICT;
CREATE INDEX trades_open ON trades (id) WHERE searched_to IS NOT NULL;

-- Each transaction that carried a trade's calldata, which can be sent twice.
CREATE TABLE fills (
    trade_id     INTEGER NOT NULL,
    tx_hash      TEXT NOT NULL,
    status       TEXT NOT NULL CHECK (status IN ('pending', 'success', 'reverted')),
    block_number INTEGER NOT NULL,
    outcome      TEXT NOT NULL, -- JSON: what moved, and the gas
    PRIMARY KEY (trade_id, tx_hash)
) STRICT;
CREATE INDEX fills_by_hash ON fills (tx_hash);

-- A row here refuses every spend.
CREATE TABLE pause (id INTEGER PRIMARY KEY CHECK (id = 1), at_ms INTEGER NOT NULL) STRICT;

-- The webhook's outbox. Events of one kind gather in one row until it is first tried.
CREATE TABLE alerts (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    kind      TEXT NOT NULL,
    at_ms     INTEGER NOT NULL, -- of the newest event, as are wallet and detail
    wallet    TEXT NOT NULL,
    detail    TEXT NOT NULL,
    events    INTEGER NOT NULL DEFAULT 1,
    due_ms    INTEGER NOT NULL, -- when to try it next, or when it was delivered
    attempts  INTEGER NOT NULL DEFAULT 0,
    delivered INTEGER NOT NULL DEFAULT 0
) STRICT;
