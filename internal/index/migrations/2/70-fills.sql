CREATE TABLE fills (
  block        INTEGER NOT NULL,
  log_index    INTEGER NOT NULL,
  time         INTEGER NOT NULL,
  tx_hash      BLOB NOT NULL,
  pool_id      TEXT NOT NULL,
  hook         BLOB,
  account      BLOB NOT NULL,
  sender       BLOB NOT NULL,
  made_by      BLOB,
  verdict      TEXT NOT NULL,
  detail       TEXT NOT NULL,
  gap_bps      INTEGER,
  fee          INTEGER NOT NULL,
  zero_for_one INTEGER,
  amount_in    TEXT,
  amount_out   TEXT,
  take         REAL,
  take_in      TEXT,
  take_out     TEXT,
  caller       BLOB,
  PRIMARY KEY (block, log_index)
) STRICT, WITHOUT ROWID;
CREATE INDEX fills_by_hook ON fills (hook, verdict, time);
