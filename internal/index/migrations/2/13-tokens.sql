ALTER TABLE tokens ADD COLUMN symbol_key TEXT;
-- In the order of the rows: by the index of symbols, each would write a page of its own.
UPDATE tokens NOT INDEXED SET symbol_key = hookline_symbol_key(symbol) WHERE symbol IS NOT NULL;
CREATE INDEX tokens_by_key ON tokens (symbol_key, pools) WHERE symbol_key IS NOT NULL;

-- Format 1 read each token once. Those that trade are due again.
UPDATE pool_totals SET last_block = (SELECT head_block FROM meta) WHERE pool IN (SELECT pool FROM busy_pools);
