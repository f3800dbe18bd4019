CREATE TABLE pool_states (
  pool          INTEGER PRIMARY KEY,
  block         INTEGER,
  price         REAL,
  liquidity     REAL,
  amount0       REAL,
  amount1       REAL,
  protocol_fee0 INTEGER,
  protocol_fee1 INTEGER
) STRICT;
CREATE INDEX pool_states_unread ON pool_states (pool) WHERE block IS NULL;

CREATE TABLE feed_prices (
  token        INTEGER NOT NULL,
  hour         INTEGER NOT NULL,
  usd          REAL NOT NULL,
  updated_hour INTEGER NOT NULL,
  PRIMARY KEY (token, hour)
) STRICT, WITHOUT ROWID;

ALTER TABLE prices ADD COLUMN pool INTEGER NOT NULL DEFAULT 0;
ALTER TABLE prices ADD COLUMN capital REAL NOT NULL DEFAULT 0;
ALTER TABLE prices ADD COLUMN micro_usd REAL;
ALTER TABLE hook_ranks ADD COLUMN tvl_micro_usd REAL;
ALTER TABLE busy_pools ADD COLUMN lp_micro_usd REAL;
ALTER TABLE busy_pools ADD COLUMN tvl_micro_usd REAL;
