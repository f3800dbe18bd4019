-- No row is rewritten. The indexer reads the kept swaps again for their prices.
ALTER TABLE swaps ADD COLUMN price REAL;
INSERT INTO coverage SELECT 'swap_prices', from_block, to_block FROM coverage WHERE stream = 'swaps';

CREATE TABLE v3_swaps (
  block     INTEGER NOT NULL,
  log_index INTEGER NOT NULL,
  hour      INTEGER NOT NULL,
  second    INTEGER NOT NULL,
  pool      INTEGER NOT NULL,
  sender    INTEGER NOT NULL,
  fee       INTEGER NOT NULL,
  depth     INTEGER NOT NULL,
  amount0   ANY NOT NULL,
  amount1   ANY NOT NULL,
  tx_hash   BLOB NOT NULL,
  price     REAL,
  PRIMARY KEY (block, log_index)
) STRICT, WITHOUT ROWID;
CREATE INDEX v3_swaps_by_pool ON v3_swaps (hour, pool);
INSERT INTO sqlite_stat1 VALUES
  ('v3_swaps', 'v3_swaps', '3000000 3 1'),
  ('v3_swaps', 'v3_swaps_by_pool', '3000000 60000 40');

ALTER TABLE meta ADD COLUMN v3_swaps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE meta ADD COLUMN v3_from INTEGER NOT NULL DEFAULT 0;
UPDATE meta SET v3_from = coalesce((SELECT min(from_block) FROM coverage WHERE stream IN ('swaps', 'provisional')), head_block);
