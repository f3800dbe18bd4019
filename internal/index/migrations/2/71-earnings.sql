CREATE TABLE take_samples (
  pool_id      TEXT NOT NULL,
  time         INTEGER NOT NULL,
  block        INTEGER NOT NULL,
  log_index    INTEGER NOT NULL,
  kind         TEXT NOT NULL,
  take         REAL,
  least        REAL,
  zero_for_one INTEGER NOT NULL DEFAULT 0,
  fee          INTEGER NOT NULL DEFAULT 0,
  traded0      REAL NOT NULL DEFAULT 0,
  traded1      REAL NOT NULL DEFAULT 0,
  kept0        REAL NOT NULL DEFAULT 0,
  kept1        REAL NOT NULL DEFAULT 0,
  caller       BLOB,
  PRIMARY KEY (pool_id, time, block, log_index)
) STRICT, WITHOUT ROWID;
CREATE INDEX take_samples_filled ON take_samples (block, log_index) WHERE coalesce(take, 1) >= 1;

CREATE TABLE samples_changed (
  pool_id   TEXT PRIMARY KEY,
  from_time INTEGER NOT NULL,
  to_time   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE replayed_senders (
  sender BLOB NOT NULL,
  hook   BLOB NOT NULL,
  swaps  INTEGER NOT NULL,
  paid   INTEGER NOT NULL,
  PRIMARY KEY (hook, sender)
) STRICT, WITHOUT ROWID;

CREATE TABLE helpers (
  hook   BLOB NOT NULL,
  sender TEXT NOT NULL,
  pays   INTEGER NOT NULL,
  PRIMARY KEY (hook, sender)
) STRICT, WITHOUT ROWID;

CREATE TABLE pool_earnings (
  hour          INTEGER NOT NULL,
  pool          INTEGER NOT NULL,
  due           INTEGER NOT NULL DEFAULT 1,
  basis         TEXT NOT NULL DEFAULT '',
  take0         REAL NOT NULL DEFAULT 0,
  take1         REAL NOT NULL DEFAULT 0,
  audited0      REAL NOT NULL DEFAULT 0,
  audited1      REAL NOT NULL DEFAULT 0,
  own_take0     REAL NOT NULL DEFAULT 0,
  own_take1     REAL NOT NULL DEFAULT 0,
  own0          REAL NOT NULL DEFAULT 0,
  own1          REAL NOT NULL DEFAULT 0,
  filled0       REAL NOT NULL DEFAULT 0,
  filled1       REAL NOT NULL DEFAULT 0,
  audited_swaps INTEGER NOT NULL DEFAULT 0,
  own_swaps     INTEGER NOT NULL DEFAULT 0,
  filled_swaps  INTEGER NOT NULL DEFAULT 0,
  unknown_swaps INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (hour, pool)
) STRICT, WITHOUT ROWID;
CREATE INDEX pool_earnings_due ON pool_earnings (hour) WHERE due;
CREATE INDEX pool_earnings_by_pool ON pool_earnings (pool);

ALTER TABLE hook_hours ADD COLUMN few_swaps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hook_hours ADD COLUMN own_swaps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hook_hours ADD COLUMN unknown_takes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hook_hours ADD COLUMN take_micro_usd REAL;
ALTER TABLE hook_hours ADD COLUMN organic_take_usd REAL;
ALTER TABLE hook_hours ADD COLUMN audited_micro_usd REAL;
ALTER TABLE hook_hours ADD COLUMN lp_micro_usd REAL;
UPDATE hook_hours SET few_swaps = swaps - organic_swaps, unknown_takes = swaps;

ALTER TABLE hook_ranks ADD COLUMN few_swaps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hook_ranks ADD COLUMN own_swaps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hook_ranks ADD COLUMN unknown_takes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hook_ranks ADD COLUMN take_micro_usd REAL;
ALTER TABLE hook_ranks ADD COLUMN organic_take_usd REAL;
ALTER TABLE hook_ranks ADD COLUMN audited_micro_usd REAL;
ALTER TABLE hook_ranks ADD COLUMN lp_micro_usd REAL;
UPDATE hook_ranks SET few_swaps = swaps - organic_swaps, unknown_takes = swaps;

-- One pool that is due has its whole hour summed again, at the prices that it had.
INSERT INTO pool_earnings (hour, pool)
SELECT h.hour, r.pool FROM hours h CROSS JOIN pool_hours r ON r.hour = h.hour AND r.pool = (
  SELECT x.pool FROM pool_hours x CROSS JOIN pools p ON p.id = x.pool WHERE x.hour = h.hour AND p.hook IS NOT NULL LIMIT 1);
