-- The Hookline index.
--
-- The views (v_*) are the public interface. They work in the stock sqlite3
-- shell from 3.40 on, while the indexer runs. The tables are private and may
-- change with the format version.
--
-- An ANY column holds an exact amount: an integer where it fits 64 bits and
-- decimal text otherwise. An hour is Unix time divided by 3600.

PRAGMA application_id = 0x484B4C4E; -- "HKLN"
PRAGMA user_version = 2;            -- the format version

--------------------------------------------------------------------------------
-- Progress

CREATE TABLE meta (
  one           INTEGER PRIMARY KEY CHECK (one = 1),
  chain_id      INTEGER NOT NULL,
  pool_manager  TEXT NOT NULL,
  start_block   INTEGER NOT NULL,
  history       INTEGER NOT NULL,           -- seconds of raw swaps to keep; 0 keeps all
  history_block INTEGER,                    -- where that history begins
  head_block    INTEGER NOT NULL DEFAULT 0, -- the newest indexed block
  head_time     INTEGER NOT NULL DEFAULT 0,
  checked_at    INTEGER NOT NULL DEFAULT 0, -- wall clock: the head was last seen to be the chain's
  advanced_at   INTEGER NOT NULL DEFAULT 0, -- wall clock: the head last moved
  pools         INTEGER NOT NULL DEFAULT 0, -- with a known key
  swaps         INTEGER NOT NULL DEFAULT 0, -- ever counted, of v4
  v3_swaps      INTEGER NOT NULL DEFAULT 0,
  v3_from       INTEGER NOT NULL DEFAULT 0, -- older blocks were counted in format 1, without their v3 swaps
  alive_at      INTEGER NOT NULL DEFAULT 0  -- wall clock: an indexer was last running
) STRICT;

-- The running indexer's work that keeps failing.
CREATE TABLE failures (
  job   TEXT PRIMARY KEY,
  cause TEXT NOT NULL,    -- a store.Cause; '' for work that can wait
  since INTEGER NOT NULL, -- wall clock
  error TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Block ranges, disjoint within a stream, committed with the rows they describe.
CREATE TABLE coverage (
  stream     TEXT NOT NULL,
  from_block INTEGER NOT NULL,
  to_block   INTEGER NOT NULL,
  PRIMARY KEY (stream, from_block)
) STRICT, WITHOUT ROWID;

-- Past heads, each seen to extend the one before. A reorg rolls back to the
-- newest that is still on the chain.
CREATE TABLE checkpoints (
  block INTEGER PRIMARY KEY,
  hash  BLOB NOT NULL,
  time  INTEGER NOT NULL
) STRICT;

-- Blocks of the provisional tail that had logs. A later answer without one of
-- them is either a reorg or a node that lags.
CREATE TABLE witnesses (
  block INTEGER PRIMARY KEY,
  hash  BLOB NOT NULL
) STRICT;

--------------------------------------------------------------------------------
-- What exists

-- Ids 1, 2 and 3 are USDG, ETH and WETH.
CREATE TABLE tokens (
  id         INTEGER PRIMARY KEY,
  address    TEXT NOT NULL UNIQUE,
  pools      INTEGER NOT NULL DEFAULT 0,
  read_block INTEGER, -- NULL until the token has been asked about itself
  symbol     TEXT,    -- NULL if it did not answer as a token does
  name       TEXT,
  decimals   INTEGER,
  is_stock   INTEGER,
  symbol_key TEXT     -- the same for symbols that look alike
) STRICT;
CREATE INDEX tokens_unread ON tokens (id) WHERE read_block IS NULL;
CREATE INDEX tokens_stock ON tokens (id) WHERE is_stock;
CREATE INDEX tokens_by_symbol ON tokens (symbol COLLATE NOCASE, pools) WHERE symbol IS NOT NULL;
CREATE INDEX tokens_by_key ON tokens (symbol_key, pools) WHERE symbol_key IS NOT NULL;
CREATE INDEX tokens_by_name ON tokens (name COLLATE NOCASE) WHERE name IS NOT NULL;

CREATE TABLE hooks (
  id          INTEGER PRIMARY KEY,
  address     BLOB NOT NULL UNIQUE,
  flags       INTEGER NOT NULL, -- the address's 14 permission bits
  pools       INTEGER NOT NULL DEFAULT 0,
  first_block INTEGER,          -- of its first pool, among those whose creation is indexed
  first_time  INTEGER,          -- that block's exact time
  older_than  INTEGER           -- a time by which a pool of unknown creation already existed
) STRICT;
CREATE INDEX hooks_by_pools ON hooks (pools);
CREATE INDEX hooks_undated ON hooks (first_block) WHERE first_time IS NULL;

CREATE TABLE hook_tokens (
  token INTEGER NOT NULL,
  hook  INTEGER NOT NULL,
  pools INTEGER NOT NULL,
  PRIMARY KEY (token, hook)
) STRICT, WITHOUT ROWID;
CREATE INDEX hook_tokens_by_hook ON hook_tokens (hook, pools);

-- A pool gets its row when a log first names it. Its key may come later, from a
-- look-up, and its creation block later still, from the backfill.
CREATE TABLE pools (
  id            INTEGER PRIMARY KEY,
  pool_id       TEXT NOT NULL UNIQUE,
  protocol      INTEGER NOT NULL,
  currency0     INTEGER,                    -- NULL while the key is unknown
  currency1     INTEGER,
  fee           INTEGER,
  tick_spacing  INTEGER,
  hook          INTEGER,
  created_block INTEGER,
  seen_block    INTEGER,                    -- until created_block is known: a block with a log of this pool
  lookups       INTEGER NOT NULL DEFAULT 0, -- ways tried so far to find the key
  liquidity     REAL,                       -- in range at the last survey
  tick          INTEGER,                    -- at the last survey
  stale         INTEGER NOT NULL DEFAULT 0, -- due for a survey
  -- The pair as routing sees it: WETH counts as ETH, and the lower id is first.
  asset0        INTEGER AS (min(iif(currency0 = 3, 2, currency0), iif(currency1 = 3, 2, currency1))),
  asset1        INTEGER AS (max(iif(currency0 = 3, 2, currency0), iif(currency1 = 3, 2, currency1)))
) STRICT;
-- It holds all that picking the deepest pools reads: each commit empties a reader's cache.
CREATE INDEX pools_by_depth ON pools (asset0, asset1, liquidity, fee, tick, currency0, currency1);
CREATE INDEX pools_by_age ON pools (asset1, asset0, created_block);
CREATE INDEX pools_unmeasurable ON pools (asset0, asset1, protocol, created_block) WHERE protocol = 3 OR hook IS NOT NULL;
CREATE INDEX pools_by_hook ON pools (hook, created_block) WHERE hook IS NOT NULL;
CREATE INDEX pools_by_block ON pools (created_block);
CREATE INDEX pools_stale ON pools (id) WHERE stale;

CREATE TABLE senders (
  id      INTEGER PRIMARY KEY,
  address TEXT NOT NULL UNIQUE
) STRICT;

--------------------------------------------------------------------------------
-- What happened

CREATE TABLE swaps (
  block     INTEGER NOT NULL,
  log_index INTEGER NOT NULL,
  hour      INTEGER NOT NULL,
  second    INTEGER NOT NULL, -- within the hour
  pool      INTEGER NOT NULL,
  sender    INTEGER NOT NULL,
  fee       INTEGER NOT NULL,
  depth     INTEGER NOT NULL, -- bit length of the pool's liquidity after the swap
  amount0   ANY NOT NULL,
  amount1   ANY NOT NULL,
  tx_hash   BLOB NOT NULL,
  price     REAL,             -- units of currency1 for one of currency0; 0 for none; NULL until read
  PRIMARY KEY (block, log_index)
) STRICT, WITHOUT ROWID;
-- Leading with the hour keeps inserts in a few pages, however large the table.
CREATE INDEX swaps_by_pool ON swaps (hour, pool);

-- The same for the factory's v3 pools, with the trader's signs. A table of their
-- own lets each stream fill its pages.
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

CREATE TABLE liquidity_changes (
  block      INTEGER NOT NULL,
  log_index  INTEGER NOT NULL,
  time       INTEGER NOT NULL,
  pool       INTEGER NOT NULL,
  sender     INTEGER NOT NULL,
  tick_lower INTEGER NOT NULL,
  tick_upper INTEGER NOT NULL,
  delta      ANY NOT NULL,
  tx_hash    BLOB NOT NULL,
  PRIMARY KEY (block, log_index)
) STRICT, WITHOUT ROWID;

-- The accounts that sent a sample of a busy pool's swaps.
CREATE TABLE sampled_swaps (
  pool      INTEGER NOT NULL,
  block     INTEGER NOT NULL,
  log_index INTEGER NOT NULL,
  account   TEXT NOT NULL,
  sold0     INTEGER NOT NULL, -- the trader paid currency0
  PRIMARY KEY (pool, block, log_index)
) STRICT, WITHOUT ROWID;

CREATE TABLE pool_traders (
  pool         INTEGER PRIMARY KEY,
  time         INTEGER NOT NULL, -- the head's, when the sample was taken
  samples      INTEGER NOT NULL,
  accounts     INTEGER NOT NULL,
  few_accounts INTEGER NOT NULL  -- a handful of accounts sent nearly all of it
) STRICT;

--------------------------------------------------------------------------------
-- Rollups: exact, committed with the logs, and kept when the raw rows age out

CREATE TABLE pool_hours (
  hour    INTEGER NOT NULL,
  pool    INTEGER NOT NULL,
  swaps   INTEGER NOT NULL,
  blind   INTEGER NOT NULL, -- swaps that the hook filled, which log 0 and 0
  sold0   INTEGER NOT NULL, -- swaps in which the trader paid currency0
  depth   INTEGER NOT NULL, -- sum of swaps.depth
  fee_min INTEGER NOT NULL,
  fee_max INTEGER NOT NULL,
  volume0 ANY NOT NULL,
  volume1 ANY NOT NULL,
  -- The rest is NULL in an hour that format 1 counted, unless its swaps were read again.
  paid0    ANY,     -- the part of volume0 that traders paid in
  paid1    ANY,
  fees0    ANY,     -- the part of paid0 that was the logged fee, LP and protocol together
  fees1    ANY,
  open     REAL,    -- of swaps.price; high is 0 while no swap has one
  high     REAL,
  low      REAL,
  close    REAL,
  open_at  INTEGER, -- block << 24 | log_index
  close_at INTEGER,
  PRIMARY KEY (hour, pool)
) STRICT, WITHOUT ROWID;

-- Narrow and apart from pools, so that a commit touches few pages.
CREATE TABLE pool_totals (
  pool      INTEGER PRIMARY KEY,
  swaps     INTEGER NOT NULL,
  changes   INTEGER NOT NULL, -- of liquidity: adds, removals and fee collections
  adds      INTEGER NOT NULL,
  removals  INTEGER NOT NULL,
  last_hour INTEGER NOT NULL, -- with a swap; 0 for none
  last_block INTEGER NOT NULL DEFAULT 0 -- no log of the pool is newer
) STRICT;
CREATE INDEX pool_totals_by_swaps ON pool_totals (swaps);

CREATE TABLE hours (
  hour        INTEGER PRIMARY KEY,
  first_block INTEGER NOT NULL,
  dirty       INTEGER NOT NULL, -- its prices and hook_hours are out of date
  revision    INTEGER           -- drawn anew each time they are brought up to date
) STRICT;

--------------------------------------------------------------------------------
-- Read from the chain's state

-- What pools that trade hold. A row without a block asks for a first read.
CREATE TABLE pool_states (
  pool          INTEGER PRIMARY KEY,
  block         INTEGER,
  price         REAL,    -- units of currency1 for one of currency0
  liquidity     REAL,    -- in range
  amount0       REAL,
  amount1       REAL,
  protocol_fee0 INTEGER, -- millionths: in v4 of what a trader pays in currency0, in v3 of the fee on it
  protocol_fee1 INTEGER
) STRICT;
CREATE INDEX pool_states_unread ON pool_states (pool) WHERE block IS NULL;

-- The last answer of a token's price feed in each hour.
CREATE TABLE feed_prices (
  token        INTEGER NOT NULL,
  hour         INTEGER NOT NULL,
  usd          REAL NOT NULL,    -- per smallest unit
  updated_hour INTEGER NOT NULL, -- when the feed took that price
  PRIMARY KEY (token, hour)
) STRICT, WITHOUT ROWID;

--------------------------------------------------------------------------------
-- Derived from the rollups by the ranking job. Dollars are whole millionths in
-- a REAL: their sums cannot overflow and do not depend on the order of adding.

CREATE TABLE prices (
  hour          INTEGER NOT NULL,
  token         INTEGER NOT NULL,
  tier          INTEGER NOT NULL, -- 0 USDG, 1 ETH, 2 Stock Token: the lower side values a swap
  usd           REAL NOT NULL,    -- per smallest unit
  measured_hour INTEGER NOT NULL,
  pool          INTEGER NOT NULL DEFAULT 0, -- that has most capital behind this price; 0 for none
  capital       REAL NOT NULL DEFAULT 0,    -- in dollars
  micro_usd     REAL,                       -- the token's volume in all pools
  PRIMARY KEY (hour, token)
) STRICT, WITHOUT ROWID;

CREATE TABLE hook_hours (
  hour          INTEGER NOT NULL,
  hook          INTEGER NOT NULL,
  pools         INTEGER NOT NULL,
  swaps         INTEGER NOT NULL,
  unpriced      INTEGER NOT NULL,
  micro_usd     REAL,
  organic_swaps INTEGER NOT NULL, -- organic: without pools traded by few accounts, and the hook's own swaps
  organic_usd   REAL,
  few_swaps         INTEGER NOT NULL DEFAULT 0, -- in pools traded by few accounts
  own_swaps         INTEGER NOT NULL DEFAULT 0,
  unknown_takes     INTEGER NOT NULL DEFAULT 0, -- swaps that have no part in the take
  take_micro_usd    REAL,
  organic_take_usd  REAL,
  audited_micro_usd REAL, -- of the take
  lp_micro_usd      REAL,
  PRIMARY KEY (hour, hook)
) STRICT, WITHOUT ROWID;

CREATE TABLE hook_ranks (
  span          TEXT NOT NULL, -- 1h, 24h, 7d or all
  hook          INTEGER NOT NULL,
  pools         INTEGER NOT NULL,
  swaps         INTEGER NOT NULL,
  unpriced      INTEGER NOT NULL,
  micro_usd     REAL,
  organic_pools INTEGER NOT NULL,
  organic_swaps INTEGER NOT NULL,
  organic_usd   REAL,
  tvl_micro_usd REAL,          -- in the 24h row only
  few_swaps         INTEGER NOT NULL DEFAULT 0,
  own_swaps         INTEGER NOT NULL DEFAULT 0,
  unknown_takes     INTEGER NOT NULL DEFAULT 0,
  take_micro_usd    REAL,
  organic_take_usd  REAL,
  audited_micro_usd REAL,
  lp_micro_usd      REAL,
  PRIMARY KEY (span, hook)
) STRICT, WITHOUT ROWID;

-- Pools that traded in the last 24 hours.
CREATE TABLE busy_pools (
  pool          INTEGER PRIMARY KEY,
  asset0        INTEGER NOT NULL,
  asset1        INTEGER NOT NULL,
  swaps         INTEGER NOT NULL,
  micro_usd     REAL,
  lp_micro_usd  REAL,
  tvl_micro_usd REAL
) STRICT;
CREATE INDEX busy_pools_by_pair ON busy_pools (asset0, asset1, swaps);

-- Private views: the one place where a swap gets its dollar value.

-- usd is the volume, and lp_usd what liquidity providers earned, as in valued_fees.
CREATE VIEW valued_swaps AS
SELECT s.*, s.hour * 3600 + s.second AS time, p.pool_id, p.hook,
  CASE WHEN s.amount0 = 0 AND s.amount1 = 0 AND f.block IS NULL THEN NULL
       WHEN a.tier <= coalesce(b.tier, 9) THEN coalesce(f.traded0, abs(CAST(s.amount0 AS REAL))) * a.usd
       ELSE coalesce(f.traded1, abs(CAST(s.amount1 AS REAL))) * b.usd END AS usd,
  iif(a.tier <= coalesce(b.tier, 9),
      a.usd * max(-CAST(s.amount0 AS REAL) / 1e6, CAST(s.amount0 AS REAL) / max(1e6 - s.fee, 1)),
      b.usd * max(-CAST(s.amount1 AS REAL) / 1e6, CAST(s.amount1 AS REAL) / max(1e6 - s.fee, 1)))
    * iif(p.fee < 1e6, min(s.fee, p.fee * (1e6 - s.fee) / (1e6 - p.fee)), max(0, s.fee - coalesce((
      SELECT iif(CAST(s.amount0 AS REAL) < 0, protocol_fee0, protocol_fee1) FROM pool_states WHERE pool = s.pool), 0))) AS lp_usd
FROM swaps s
JOIN pools p ON p.id = s.pool
LEFT JOIN prices a ON a.hour = s.hour AND a.token = p.currency0
LEFT JOIN prices b ON b.hour = s.hour AND b.token = p.currency1
LEFT JOIN take_samples f INDEXED BY take_samples_filled -- an audit knows the volume that a hook filled itself
  ON f.block = s.block AND f.log_index = s.log_index AND coalesce(f.take, 1) >= 1;

CREATE VIEW valued_v3_swaps AS
SELECT s.*, s.hour * 3600 + s.second AS time, p.pool_id, p.hook,
  CASE WHEN s.amount0 = 0 AND s.amount1 = 0 THEN NULL
       WHEN a.tier <= coalesce(b.tier, 9) THEN abs(CAST(s.amount0 AS REAL)) * a.usd
       ELSE abs(CAST(s.amount1 AS REAL)) * b.usd END AS usd,
  iif(a.tier <= coalesce(b.tier, 9),
      a.usd * max(-CAST(s.amount0 AS REAL) / 1e6, CAST(s.amount0 AS REAL) / (1e6 - s.fee)),
      b.usd * max(-CAST(s.amount1 AS REAL) / 1e6, CAST(s.amount1 AS REAL) / (1e6 - s.fee)))
    * s.fee * (1 - coalesce((
      SELECT iif(CAST(s.amount0 AS REAL) < 0, protocol_fee0, protocol_fee1) FROM pool_states WHERE pool = s.pool), 0) / 1e6) AS lp_usd
FROM v3_swaps s
JOIN pools p ON p.id = s.pool
LEFT JOIN prices a ON a.hour = s.hour AND a.token = p.currency0
LEFT JOIN prices b ON b.hour = s.hour AND b.token = p.currency1;

CREATE VIEW valued_trades AS
SELECT 'v4' AS protocol, * FROM valued_swaps UNION ALL SELECT 'v3', * FROM valued_v3_swaps;

CREATE VIEW valued_hours AS
SELECT r.*, p.pool_id, p.hook, p.protocol, p.fee AS key_fee, p.asset0, p.asset1,
  iif(a.tier <= coalesce(b.tier, 9), a.usd, NULL) AS usd0, -- only the side that values the swaps has one
  iif(a.tier <= coalesce(b.tier, 9), NULL, b.usd) AS usd1,
  iif(a.tier IS NULL AND b.tier IS NULL, r.swaps, r.blind - coalesce(e.filled_swaps, 0)) AS unpriced,
  round(1e6 * CASE WHEN r.blind - coalesce(e.filled_swaps, 0) = r.swaps THEN NULL
                   WHEN a.tier <= coalesce(b.tier, 9) THEN (CAST(r.volume0 AS REAL) + coalesce(e.filled0, 0)) * a.usd
                   ELSE (CAST(r.volume1 AS REAL) + coalesce(e.filled1, 0)) * b.usd END) AS micro_usd,
  e.take0, e.take1, e.audited0, e.audited1, e.own_take0, e.own_take1, e.own0, e.own1, e.unknown_swaps, coalesce(e.own_swaps, 0) AS own_swaps
FROM pool_hours r
JOIN pools p ON p.id = r.pool
LEFT JOIN pool_earnings e ON e.hour = r.hour AND e.pool = r.pool AND e.basis != ''
LEFT JOIN prices a ON a.hour = r.hour AND a.token = p.currency0
LEFT JOIN prices b ON b.hour = r.hour AND b.token = p.currency1;

-- valued_hours with what liquidity providers earned: the logged fees less the
-- protocol's part. A fixed v4 fee gives that part away; otherwise it goes by the
-- pool's last known state. Fees in the other currency go by the hour's average rate.
CREATE VIEW valued_fees AS
SELECT *, round(1e6 * coalesce(
    usd0 * (lp0 + coalesce(lp1 / rate, 0)),
    usd1 * (lp1 + coalesce(lp0 * rate, 0)))) AS lp_micro_usd
FROM (
  SELECT v.*, (CAST(volume1 AS REAL) - fees1) / (CAST(volume0 AS REAL) - fees0) AS rate,
    CASE WHEN protocol = 3 THEN fees0 * (1 - coalesce(s.protocol_fee0, 0) / 1e6)
         WHEN key_fee < 1e6 THEN min(CAST(fees0 AS REAL), key_fee * (CAST(paid0 AS REAL) - fees0) / (1e6 - key_fee))
         ELSE max(0, fees0 - paid0 * (coalesce(s.protocol_fee0, 0) / 1e6)) END AS lp0,
    CASE WHEN protocol = 3 THEN fees1 * (1 - coalesce(s.protocol_fee1, 0) / 1e6)
         WHEN key_fee < 1e6 THEN min(CAST(fees1 AS REAL), key_fee * (CAST(paid1 AS REAL) - fees1) / (1e6 - key_fee))
         ELSE max(0, fees1 - paid1 * (coalesce(s.protocol_fee1, 0) / 1e6)) END AS lp1
  FROM valued_hours v LEFT JOIN pool_states s ON s.pool = v.pool);

-- What turns a pool's price into whole currency1 for a whole currency0.
CREATE VIEW price_scales AS
SELECT p.id AS pool, CAST('1e' || (a.decimals - b.decimals) AS REAL) AS scale
FROM pools p JOIN tokens a ON a.id = p.currency0 JOIN tokens b ON b.id = p.currency1;

--------------------------------------------------------------------------------
-- Trust. Pins, their events and probes are history, not a cache of the chain: no
-- reorg or pruning of swaps touches them. Times are the chain's, in Unix seconds.

CREATE TABLE pins (
  address        BLOB PRIMARY KEY,
  name           TEXT NOT NULL,    -- a profile contract's key; '' for a hook
  status         TEXT NOT NULL,
  reason         TEXT NOT NULL,
  codehash       BLOB,             -- these three describe the pinned code
  implementation BLOB,
  proxy          TEXT NOT NULL,
  pinned         TEXT NOT NULL,    -- JSON: all the code at first sight or last acceptance
  seen           TEXT NOT NULL,    -- JSON: all the code when last read
  seen_block     INTEGER NOT NULL, -- where seen was first read
  checked_block  INTEGER NOT NULL, -- where it was last confirmed
  ever_trusted   INTEGER NOT NULL,
  acceptances    INTEGER NOT NULL,
  revision       INTEGER NOT NULL  -- lets the indexer notice that pin accept wrote first
) STRICT;

CREATE TABLE pin_events (
  id             INTEGER PRIMARY KEY,
  address        BLOB NOT NULL,
  block          INTEGER NOT NULL,
  time           INTEGER NOT NULL,
  event          TEXT NOT NULL,
  codehash       BLOB,
  implementation BLOB,
  detail         TEXT NOT NULL
) STRICT;
CREATE INDEX pin_events_by_address ON pin_events (address);
CREATE INDEX pin_events_by_event ON pin_events (event);
CREATE INDEX pin_events_by_implementation ON pin_events (implementation) WHERE implementation IS NOT NULL;

CREATE TABLE probes (
  id              INTEGER PRIMARY KEY,
  address         BLOB NOT NULL,
  block           INTEGER NOT NULL,
  time            INTEGER NOT NULL,
  fingerprint     BLOB NOT NULL, -- of the code that was probed
  outcome         TEXT NOT NULL,
  detail          TEXT NOT NULL,
  pool_id         BLOB,
  pools           INTEGER NOT NULL,
  take_bps        INTEGER,
  gap_bps         INTEGER,
  dynamic_fee_bps INTEGER,
  sell_blocked    INTEGER,
  needs_hook_data INTEGER,
  swap_gas        INTEGER NOT NULL,
  causes          TEXT NOT NULL,
  not_measured    TEXT NOT NULL,
  shared          INTEGER NOT NULL DEFAULT 0, -- the failure's cause lies in what the pools share
  findings        TEXT           -- JSON; kept for the latest pass and for failures
) STRICT;
CREATE INDEX probes_by_address ON probes (address, time);

CREATE TABLE pool_verdicts (
  pool_id    TEXT PRIMARY KEY,
  hook       BLOB NOT NULL,
  block      INTEGER NOT NULL, -- of the latest probe
  time       INTEGER NOT NULL,
  verdict    TEXT NOT NULL,
  due        INTEGER,          -- for a probe sooner than by routine
  check_due  INTEGER,          -- for a comparison of the code that prices this pool alone
  take_bps   INTEGER,
  lp_fee_bps INTEGER,
  detail     TEXT NOT NULL,
  evidence   TEXT NOT NULL     -- JSON
) STRICT;
CREATE INDEX pool_verdicts_by_hook ON pool_verdicts (hook, verdict, time);
CREATE INDEX pool_verdicts_due ON pool_verdicts (due) WHERE due IS NOT NULL;
CREATE INDEX pool_verdicts_check_due ON pool_verdicts (check_due) WHERE check_due IS NOT NULL;

CREATE TABLE token_passports (
  address  TEXT PRIMARY KEY,
  time     INTEGER NOT NULL,
  document TEXT NOT NULL -- JSON: a passport.TokenPassport
) STRICT;

-- Narrow, since every ranking of hooks joins it. The bulk is in passport_evidence.
CREATE TABLE passports (
  address        BLOB PRIMARY KEY,
  score          INTEGER NOT NULL,
  rating         TEXT NOT NULL,
  block          INTEGER NOT NULL,
  family         BLOB,
  upgradeable    INTEGER NOT NULL,
  unresolved     INTEGER NOT NULL,
  owner          BLOB,
  owner_kind     TEXT,
  admin          BLOB,
  admin_kind     TEXT,
  deployer       BLOB,
  source_status  TEXT NOT NULL,
  name           TEXT,
  measured_block INTEGER,
  take_bps       INTEGER,
  gap_bps        INTEGER,
  sell_blocked   INTEGER,
  fee_min        INTEGER,
  fee_max        INTEGER,
  cost_bps           INTEGER,
  owner_max_take_bps INTEGER,
  withdrawal_blocked INTEGER
) STRICT;
CREATE INDEX passports_by_family ON passports (family);
CREATE INDEX passports_by_rating ON passports (rating, address);

CREATE TABLE passport_evidence (
  address  BLOB PRIMARY KEY,
  evidence TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE passport_rules (
  address BLOB NOT NULL,
  rule    TEXT NOT NULL,
  level   TEXT NOT NULL,
  title   TEXT NOT NULL,
  detail  TEXT NOT NULL,
  weight  INTEGER NOT NULL,
  block   INTEGER NOT NULL,
  PRIMARY KEY (address, rule)
) STRICT, WITHOUT ROWID;

-- Answers of the source services, shared by all hooks with one implementation.
CREATE TABLE sources (
  address  BLOB NOT NULL,
  codehash BLOB NOT NULL,
  answer   TEXT NOT NULL, -- JSON
  PRIMARY KEY (address, codehash)
) STRICT;

CREATE TABLE listings (
  address     BLOB PRIMARY KEY,
  name        TEXT NOT NULL,
  description TEXT NOT NULL,
  audit_url   TEXT NOT NULL
) STRICT;

-- The outbox of the webhook.
CREATE TABLE alerts (
  id        INTEGER PRIMARY KEY,
  kind      TEXT NOT NULL,
  address   BLOB NOT NULL,
  block     INTEGER NOT NULL,
  time      INTEGER NOT NULL,
  detail    TEXT NOT NULL,
  delivered INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX alerts_pending ON alerts (id) WHERE NOT delivered;

-- When each hook is next due for each kind of work; NULL for never. With these
-- indexes, finding that nothing is due does not depend on the number of hooks.
CREATE TABLE schedule (
  address      BLOB PRIMARY KEY,
  probe_due    INTEGER DEFAULT 0,
  watch_due    INTEGER,
  source_due   INTEGER,
  probe_retry  INTEGER NOT NULL DEFAULT 0, -- the last try failed: a restart need not wait
  source_retry INTEGER NOT NULL DEFAULT 0,
  trust_age    INTEGER                     -- set while only its age keeps the hook from being pinned
) STRICT, WITHOUT ROWID;
CREATE INDEX schedule_probe ON schedule (probe_due);
CREATE INDEX schedule_watch ON schedule (watch_due) WHERE watch_due IS NOT NULL;
CREATE INDEX schedule_source ON schedule (source_due) WHERE source_due IS NOT NULL;

CREATE TRIGGER hook_added AFTER INSERT ON hooks BEGIN
  INSERT INTO schedule (address) VALUES (new.address) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER hook_removed AFTER DELETE ON hooks BEGIN
  DELETE FROM schedule WHERE address = old.address;
END;

-- The backfill may show that a hook is older than it seemed. One whose age was
-- unknown is due at once, so that its pin can say from when it is trusted.
CREATE TRIGGER hook_dated AFTER UPDATE OF first_time, older_than ON hooks BEGIN
  UPDATE schedule SET probe_due = min(probe_due,
    iif(coalesce(old.first_time, old.older_than) IS NULL AND coalesce(new.first_time, new.older_than) IS NOT NULL, 0, probe_due),
    coalesce(new.first_time + trust_age, probe_due), coalesce(new.older_than + trust_age, probe_due))
  WHERE address = new.address AND trust_age IS NOT NULL;
END;

--------------------------------------------------------------------------------
-- Audits. A row outlives its raw swap, and goes when a reorg undoes that swap.

-- Swaps that were replayed. The columns after fee are NULL if the replay failed.
CREATE TABLE fills (
  block        INTEGER NOT NULL,
  log_index    INTEGER NOT NULL,
  time         INTEGER NOT NULL,
  tx_hash      BLOB NOT NULL,
  pool_id      TEXT NOT NULL,
  hook         BLOB,
  account      BLOB NOT NULL,    -- sent the transaction
  sender       BLOB NOT NULL,    -- called the PoolManager
  made_by      BLOB,             -- the hook that made this swap or had it made; NULL for a trader's
  verdict      TEXT NOT NULL,    -- '' for a hook's own swap, which is no fill
  detail       TEXT NOT NULL,
  gap_bps      INTEGER,
  fee          INTEGER NOT NULL, -- as logged
  zero_for_one INTEGER,
  amount_in    TEXT,             -- what the sender paid and got, also where the log says 0 and 0
  amount_out   TEXT,
  take         REAL,             -- a fraction; NULL, as are the next two, where the hook filled the swap itself
  take_in      TEXT,             -- what the hook kept of each currency; negative where it gave
  take_out     TEXT,
  caller       BLOB,             -- called the sender
  PRIMARY KEY (block, log_index)
) STRICT, WITHOUT ROWID;
CREATE INDEX fills_by_hook ON fills (hook, verdict, time);

-- A worse fill that comes or goes changes what is known of its hook.
CREATE TRIGGER worse_fill_added AFTER INSERT ON fills WHEN new.verdict = 'worse' BEGIN
  UPDATE schedule SET probe_due = 0 WHERE address = new.hook;
END;

CREATE TRIGGER worse_fill_removed AFTER DELETE ON fills WHEN old.verdict = 'worse' BEGIN
  UPDATE schedule SET probe_due = 0 WHERE address = old.hook;
END;

-- The side with the better price values a fill, and the other follows at the pool's rate.
CREATE VIEW valued_fills AS
SELECT f.*, p.id AS pool,
  iif(i.tier <= coalesce(o.tier, 9), f.amount_in * i.usd, f.amount_out * o.usd) AS usd,
  iif(i.tier <= coalesce(o.tier, 9),
    i.usd * (f.take_in + coalesce(f.take_out * (1.0 * f.amount_in - f.take_in) / (1.0 * f.amount_out + f.take_out), 0)),
    o.usd * (f.take_out + coalesce(f.take_in * (1.0 * f.amount_out + f.take_out) / (1.0 * f.amount_in - f.take_in), 0))) AS take_usd
FROM fills f
LEFT JOIN pools p ON p.pool_id = f.pool_id
LEFT JOIN prices i ON i.hour = f.time / 3600 AND i.token = iif(f.zero_for_one, p.currency0, p.currency1)
LEFT JOIN prices o ON o.hour = f.time / 3600 AND o.token = iif(f.zero_for_one, p.currency1, p.currency0);

--------------------------------------------------------------------------------
-- Earnings: what hooks kept, and the swaps that they made themselves

-- Every measurement of a hooked pool's take: its replayed swaps and its verdicts.
-- Narrow, since it is kept when those are not.
CREATE TABLE take_samples (
  pool_id      TEXT NOT NULL,
  time         INTEGER NOT NULL,
  block        INTEGER NOT NULL,
  log_index    INTEGER NOT NULL,           -- a verdict comes after every log of its block
  kind         TEXT NOT NULL,              -- an earnings.Kind
  take         REAL,                       -- a fraction; NULL where the hook filled the swap itself
  least        REAL,                       -- of a verdict, whose take is the highest
  zero_for_one INTEGER NOT NULL DEFAULT 0,
  fee          INTEGER NOT NULL DEFAULT 0,
  traded0      REAL NOT NULL DEFAULT 0,    -- what the sender paid or got
  traded1      REAL NOT NULL DEFAULT 0,
  kept0        REAL NOT NULL DEFAULT 0,
  kept1        REAL NOT NULL DEFAULT 0,
  caller       BLOB,                       -- the contract, if any, that called the router
  PRIMARY KEY (pool_id, time, block, log_index)
) STRICT, WITHOUT ROWID;
CREATE INDEX take_samples_filled ON take_samples (block, log_index) WHERE coalesce(take, 1) >= 1;

-- The times of the samples that came or went since the last ranking.
CREATE TABLE samples_changed (
  pool_id   TEXT PRIMARY KEY,
  from_time INTEGER NOT NULL,
  to_time   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Counts of fills, by who called the PoolManager.
CREATE TABLE replayed_senders (
  sender BLOB NOT NULL,
  hook   BLOB NOT NULL,    -- for which it swapped, in that hook's pools; empty for traders
  swaps  INTEGER NOT NULL,
  paid   INTEGER NOT NULL, -- those with a take
  PRIMARY KEY (hook, sender)
) STRICT, WITHOUT ROWID;

-- learnt_helpers, as pool_earnings has taken it in.
CREATE TABLE helpers (
  hook   BLOB NOT NULL,
  sender TEXT NOT NULL,
  pays   INTEGER NOT NULL,
  PRIMARY KEY (hook, sender)
) STRICT, WITHOUT ROWID;

-- An earnings.Sum for each hour of a pool that has samples, or whose hook has helpers.
CREATE TABLE pool_earnings (
  hour          INTEGER NOT NULL,
  pool          INTEGER NOT NULL,
  due           INTEGER NOT NULL DEFAULT 1,
  basis         TEXT NOT NULL DEFAULT '', -- of pool_hours, when this was worked out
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

CREATE TRIGGER fill_added AFTER INSERT ON fills WHEN new.amount_in IS NOT NULL BEGIN
  DELETE FROM take_samples WHERE (pool_id, time, block, log_index) = (new.pool_id, new.time, new.block, new.log_index);
  INSERT INTO take_samples SELECT new.pool_id, new.time, new.block, new.log_index,
    CASE WHEN new.made_by = new.hook THEN 'own' WHEN new.verdict = 'worse' THEN 'worse' ELSE 'trade' END, new.take, NULL, new.zero_for_one, new.fee,
    CAST(iif(new.zero_for_one, new.amount_in, new.amount_out) AS REAL), CAST(iif(new.zero_for_one, new.amount_out, new.amount_in) AS REAL),
    coalesce(CAST(iif(new.zero_for_one, new.take_in, new.take_out) AS REAL), 0), coalesce(CAST(iif(new.zero_for_one, new.take_out, new.take_in) AS REAL), 0),
    nullif(new.caller, new.account)
  WHERE new.hook IS NOT NULL;
  INSERT INTO replayed_senders SELECT new.sender, coalesce(new.made_by, x''), 1, coalesce(new.take > 0, 0)
  WHERE new.hook IS NOT NULL AND coalesce(new.made_by, new.hook) = new.hook
  ON CONFLICT DO UPDATE SET swaps = swaps + 1, paid = paid + excluded.paid;
END;

-- A fill that goes for its age, after a week, leaves its sample. One that was undone takes it along.
CREATE TRIGGER fill_removed AFTER DELETE ON fills WHEN old.amount_in IS NOT NULL AND old.hook IS NOT NULL AND (
  old.time >= (SELECT head_time FROM meta) - 7 * 86400 OR
  EXISTS (SELECT 1 FROM coverage WHERE stream IN ('swaps', 'provisional') AND old.block BETWEEN from_block AND to_block)
    AND NOT EXISTS (SELECT 1 FROM swaps WHERE block = old.block AND log_index = old.log_index AND tx_hash = old.tx_hash))
BEGIN
  DELETE FROM take_samples WHERE (pool_id, time, block, log_index) = (old.pool_id, old.time, old.block, old.log_index);
  UPDATE replayed_senders SET swaps = swaps - 1, paid = paid - coalesce(old.take > 0, 0)
  WHERE hook = coalesce(old.made_by, x'') AND sender = old.sender AND coalesce(old.made_by, old.hook) = old.hook;
END;

CREATE TRIGGER verdict_added AFTER INSERT ON pool_verdicts WHEN new.take_bps IS NOT NULL BEGIN
  INSERT INTO take_samples (pool_id, time, block, log_index, kind, take, least)
  VALUES (new.pool_id, new.time, new.block, 1 << 24, iif(new.verdict = 'cheats', 'cheats', 'probe'), new.take_bps / 1e4,
    coalesce(new.evidence ->> 'leastTakeBps', new.take_bps) / 1e4)
  ON CONFLICT DO UPDATE SET (kind, take, least) = (excluded.kind, excluded.take, excluded.least)
  WHERE (kind, take, least) != (excluded.kind, excluded.take, excluded.least);
END;

CREATE TRIGGER sample_added AFTER INSERT ON take_samples BEGIN
  INSERT INTO samples_changed VALUES (new.pool_id, new.time, new.time)
  ON CONFLICT DO UPDATE SET from_time = min(from_time, new.time), to_time = max(to_time, new.time);
END;

CREATE TRIGGER sample_replaced AFTER UPDATE ON take_samples BEGIN
  INSERT INTO samples_changed VALUES (new.pool_id, new.time, new.time)
  ON CONFLICT DO UPDATE SET from_time = min(from_time, new.time), to_time = max(to_time, new.time);
END;

CREATE TRIGGER sample_removed AFTER DELETE ON take_samples BEGIN
  INSERT INTO samples_changed VALUES (old.pool_id, old.time, old.time)
  ON CONFLICT DO UPDATE SET from_time = min(from_time, old.time), to_time = max(to_time, old.time);
END;

-- The contracts that swap for a hook. One through which a trader has swapped is a router, and none.
CREATE VIEW learnt_helpers AS
SELECT hook, '0x' || lower(hex(sender)) AS sender, paid > 0 AS pays FROM replayed_senders s
WHERE hook > x'' AND swaps > 0
  AND (sender = hook OR NOT EXISTS (SELECT 1 FROM replayed_senders WHERE hook = x'' AND sender = s.sender AND swaps > 0));

-- valued_fees with what the hook kept. 12 is the two permissions to change a swap's amounts.
CREATE VIEW valued_earnings AS
SELECT *,
  iif(measured, round(1e6 * coalesce(usd0 * take0, usd1 * take1)), iif(takes_nothing, 0.0, NULL)) AS take_micro_usd,
  iif(measured, round(1e6 * coalesce(usd0 * audited0, usd1 * audited1)), iif(takes_nothing, 0.0, NULL)) AS audited_micro_usd,
  iif(measured, unknown_swaps, iif(takes_nothing, 0, swaps)) AS unknown_takes,
  round(1e6 * coalesce(usd0 * own0, usd1 * own1, 0)) AS own_micro_usd,
  round(1e6 * coalesce(usd0 * own_take0, usd1 * own_take1, 0)) AS own_take_micro_usd
FROM (
  SELECT *, unknown_swaps < swaps AND coalesce(usd0, usd1) IS NOT NULL AS measured,
    asset0 IS NOT NULL AND coalesce((SELECT flags FROM hooks WHERE id = hook), 0) & 12 = 0 AS takes_nothing
  FROM valued_fees);

--------------------------------------------------------------------------------
-- Public views

CREATE VIEW v_pools AS
SELECT
  p.pool_id,                                     -- v3: the pool's address
  'v' || p.protocol AS protocol,
  t0.address AS currency0,                       -- NULL while the pool's key is unknown
  t1.address AS currency1,
  p.fee,                                         -- millionths; 8388608 marks a dynamic fee
  p.tick_spacing,
  nullif('0x' || lower(hex(h.address)), '0x') AS hook,
  p.created_block,                               -- NULL until the backfill reaches it
  coalesce(n.swaps, 0) AS swaps,
  coalesce(b.swaps, 0) AS swaps_24h,
  iif(b.pool IS NULL, 0.0, b.micro_usd / 1e6) AS volume_usd_24h, -- NULL when unpriced
  coalesce(n.adds, 0) AS liquidity_adds,         -- these two are of v4 pools only
  coalesce(n.removals, 0) AS liquidity_removals,
  r.few_accounts,                                -- NULL when not sampled
  b.tvl_micro_usd / 1e6 AS tvl_usd,              -- NULL when idle for 24 hours, unpriced, or kept by the hook
  iif(b.pool IS NULL, 0.0, b.lp_micro_usd / 1e6) AS lp_fees_usd_24h,
  36500 * b.lp_micro_usd / b.tvl_micro_usd AS fee_apr_pct -- those fees over a year, in percent of tvl_usd
FROM pools p
LEFT JOIN tokens t0 ON t0.id = p.currency0
LEFT JOIN tokens t1 ON t1.id = p.currency1
LEFT JOIN hooks h ON h.id = p.hook
LEFT JOIN pool_totals n ON n.pool = p.id
LEFT JOIN busy_pools b ON b.pool = p.id
LEFT JOIN pool_traders r ON r.pool = p.id;

CREATE VIEW v_swaps AS
SELECT
  s.block AS block_number,
  s.log_index,
  s.time,                                        -- Unix seconds, within 60 s of true
  '0x' || lower(hex(s.tx_hash)) AS tx_hash,
  s.pool_id,
  (SELECT address FROM senders WHERE id = s.sender) AS sender, -- the router, not the trader
  CAST(s.amount0 AS TEXT) AS amount0,            -- negative: the trader paid it
  CAST(s.amount1 AS TEXT) AS amount1,
  s.fee,                                         -- millionths, LP and protocol together
  s.usd,                                         -- NULL when unpriced
  (SELECT '0x' || lower(hex(address)) FROM hooks WHERE id = s.hook) AS hook,
  s.hour                                         -- time / 3600; quicker to filter by than time
FROM valued_swaps s;

CREATE VIEW v_trades AS
SELECT
  s.block AS block_number,
  s.log_index,
  s.time,
  '0x' || lower(hex(s.tx_hash)) AS tx_hash,
  s.protocol,                                    -- v3 or v4
  s.pool_id,
  (SELECT '0x' || lower(hex(address)) FROM hooks WHERE id = s.hook) AS hook,
  CAST(s.amount0 AS TEXT) AS amount0,            -- negative: the trader paid it, in v3 too
  CAST(s.amount1 AS TEXT) AS amount1,
  nullif(s.price, 0) * (SELECT scale FROM price_scales WHERE pool = s.pool) AS price, -- the pool's, after the swap
  s.usd
FROM valued_trades s;

CREATE VIEW v_hooks AS
SELECT
  '0x' || lower(hex(h.address)) AS hook,
  h.pools,
  coalesce(a.swaps, 0) AS swaps,
  coalesce(d.swaps, 0) AS swaps_24h,
  iif(d.hook IS NULL, 0.0, d.micro_usd / 1e6) AS volume_usd_24h, -- NULL when all of it is unpriced
  coalesce(pin.status, 'new') AS pin_status,
  pass.score,                                    -- NULL until it has a passport
  pass.rating,
  h.flags,
  h.first_block,
  h.first_time,
  d.tvl_micro_usd / 1e6 AS tvl_usd               -- the sum over its pools that have one
FROM hooks h
LEFT JOIN hook_ranks a ON a.span = 'all' AND a.hook = h.id
LEFT JOIN hook_ranks d ON d.span = '24h' AND d.hook = h.id
LEFT JOIN pins pin ON pin.address = h.address
LEFT JOIN passports pass ON pass.address = h.address;

CREATE VIEW v_tokens AS
SELECT address, symbol, name, decimals, coalesce(is_stock, 0) AS is_stock_token, pools
FROM tokens;

CREATE VIEW v_hook_ranks AS
SELECT
  r.span,                                        -- 1h, 24h, 7d or all
  '0x' || lower(hex(h.address)) AS hook,
  r.pools AS active_pools,
  r.swaps,
  r.unpriced AS unpriced_swaps,
  r.micro_usd / 1e6 AS volume_usd,
  r.organic_pools AS organic_active_pools,       -- organic: without pools traded by few accounts, and the hook's own swaps
  r.organic_swaps,
  iif(r.organic_swaps = 0, 0.0, r.organic_usd / 1e6) AS organic_volume_usd,
  (SELECT tvl_micro_usd / 1e6 FROM hook_ranks WHERE span = '24h' AND hook = r.hook) AS tvl_usd, -- at present, whatever the span
  r.take_micro_usd / 1e6 AS take_usd,            -- what the hook kept; NULL when none of it is known
  r.lp_micro_usd / 1e6 AS lp_fees_usd,           -- what its pools' liquidity providers earned
  r.audited_micro_usd / 1e6 AS audited_take_usd, -- the part of take_usd that is exact, from replays
  r.unknown_takes AS unknown_take_swaps,         -- their take comes on top of take_usd
  r.own_swaps                                    -- made by the hook or its helpers
FROM hook_ranks r
JOIN hooks h ON h.id = r.hook;

CREATE VIEW v_hook_hours AS
SELECT
  r.hour * 3600 AS time,                         -- the start of the hour
  '0x' || lower(hex(h.address)) AS hook,
  r.pools AS active_pools,
  r.swaps,
  r.unpriced AS unpriced_swaps,
  r.micro_usd / 1e6 AS volume_usd,
  r.take_micro_usd / 1e6 AS take_usd,
  r.lp_micro_usd / 1e6 AS lp_fees_usd,
  r.audited_micro_usd / 1e6 AS audited_take_usd,
  r.unknown_takes AS unknown_take_swaps,
  r.own_swaps
FROM hook_hours r
JOIN hooks h ON h.id = r.hook;

CREATE VIEW v_hook_days AS
SELECT date(time, 'unixepoch') AS day, hook,     -- UTC
  sum(swaps) AS swaps, sum(unpriced_swaps) AS unpriced_swaps, sum(volume_usd) AS volume_usd,
  sum(take_usd) AS take_usd, sum(lp_fees_usd) AS lp_fees_usd, sum(audited_take_usd) AS audited_take_usd,
  sum(unknown_take_swaps) AS unknown_take_swaps, sum(own_swaps) AS own_swaps
FROM v_hook_hours
GROUP BY hook, day;

CREATE VIEW v_pool_hours AS
SELECT
  r.hour * 3600 AS time,                         -- the start of the hour
  r.pool_id,
  (SELECT '0x' || lower(hex(address)) FROM hooks WHERE id = r.hook) AS hook,
  r.swaps,
  iif(r.protocol = 4, r.blind, 0) AS hook_filled_swaps, -- these log 0 and 0: their volume is known only where audited
  r.sold0 AS zero_for_one_swaps,
  r.unpriced AS unpriced_swaps,
  CAST(r.volume0 AS TEXT) AS volume0,            -- exact sum of absolute amounts
  CAST(r.volume1 AS TEXT) AS volume1,
  r.micro_usd / 1e6 AS volume_usd,
  r.fee_min,
  r.fee_max,
  iif(r.high > 0, r.open * x.scale, NULL) AS open, -- whole currency1 for a whole currency0
  iif(r.high > 0, r.high * x.scale, NULL) AS high,
  iif(r.high > 0, r.low * x.scale, NULL) AS low,
  iif(r.high > 0, r.close * x.scale, NULL) AS close,
  r.take_micro_usd / 1e6 AS take_usd,
  r.lp_micro_usd / 1e6 AS lp_fees_usd,
  r.audited_micro_usd / 1e6 AS audited_take_usd,
  r.unknown_takes AS unknown_take_swaps,
  r.own_swaps
FROM valued_earnings r
LEFT JOIN price_scales x ON x.pool = r.pool;

CREATE VIEW v_pool_days AS
SELECT d.day, d.pool_id,
  (SELECT '0x' || lower(hex(address)) FROM hooks WHERE id = d.hook) AS hook,
  d.swaps, d.hook_filled_swaps, d.unpriced_swaps, d.volume_usd, d.fee_min, d.fee_max,
  (SELECT open FROM pool_hours WHERE hour = d.first_hour AND pool = d.pool) * d.scale AS open,
  d.high * d.scale AS high,
  d.low * d.scale AS low,
  (SELECT close FROM pool_hours WHERE hour = d.last_hour AND pool = d.pool) * d.scale AS close,
  d.take_usd, d.lp_fees_usd, d.audited_take_usd, d.unknown_take_swaps, d.own_swaps
FROM (
  SELECT date(hour * 3600, 'unixepoch') AS day, pool_id, pool, hook,
    sum(swaps) AS swaps, sum(iif(protocol = 4, blind, 0)) AS hook_filled_swaps, sum(unpriced) AS unpriced_swaps,
    sum(micro_usd / 1e6) AS volume_usd, min(fee_min) AS fee_min, max(fee_max) AS fee_max,
    min(hour) FILTER (WHERE high > 0) AS first_hour, max(hour) FILTER (WHERE high > 0) AS last_hour,
    max(high) FILTER (WHERE high > 0) AS high, min(low) FILTER (WHERE high > 0) AS low,
    iif(count(high) = count(*), (SELECT scale FROM price_scales WHERE pool = r.pool), NULL) AS scale,
    sum(take_micro_usd) / 1e6 AS take_usd, sum(lp_micro_usd) / 1e6 AS lp_fees_usd, sum(audited_micro_usd) / 1e6 AS audited_take_usd,
    sum(unknown_takes) AS unknown_take_swaps, sum(own_swaps) AS own_swaps
  FROM valued_earnings r
  GROUP BY pool_id, day) d;

CREATE VIEW v_liquidity_changes AS
SELECT
  c.block AS block_number,
  c.log_index,
  c.time,
  '0x' || lower(hex(c.tx_hash)) AS tx_hash,
  p.pool_id,
  (SELECT address FROM senders WHERE id = c.sender) AS sender,
  c.tick_lower,
  c.tick_upper,
  CAST(c.delta AS TEXT) AS liquidity_delta       -- negative: a removal; 0: fees collected
FROM liquidity_changes c
JOIN pools p ON p.id = c.pool;

CREATE VIEW v_sampled_swaps AS
SELECT p.pool_id, s.block AS block_number, s.log_index,
  s.account,                                     -- the transaction's sender
  s.sold0 AS zero_for_one
FROM sampled_swaps s
JOIN pools p ON p.id = s.pool;

CREATE VIEW v_prices AS
SELECT r.hour * 3600 AS time, t.address AS token,
  r.usd * CAST('1e' || t.decimals AS REAL) AS price_usd,
  r.measured_hour * 3600 AS measured_time        -- earlier than time when carried forward
FROM prices r
JOIN tokens t ON t.id = r.token;

CREATE VIEW v_pins AS
SELECT
  '0x' || lower(hex(address)) AS address,
  nullif(name, '') AS contract,                  -- the profile's key; NULL for a hook
  status,                                        -- match, changed, new or no-code
  nullif(reason, '') AS reason,
  nullif('0x' || lower(hex(codehash)), '0x') AS codehash, -- as first seen or last accepted
  nullif('0x' || lower(hex(implementation)), '0x') AS implementation,
  nullif(proxy, '') AS proxy,                    -- such as eip1967 or eip1167>beacon
  checked_block
FROM pins;

CREATE VIEW v_pin_events AS
SELECT
  id,                                            -- rises with each event
  '0x' || lower(hex(address)) AS address,
  block AS block_number,                         -- where it was noticed
  time,
  event,                                         -- seen, pinned, unpinned, changed or accepted
  nullif('0x' || lower(hex(codehash)), '0x') AS codehash,
  nullif('0x' || lower(hex(implementation)), '0x') AS implementation,
  detail
FROM pin_events;

CREATE VIEW v_passports AS
SELECT
  '0x' || lower(hex(p.address)) AS hook,
  p.block AS block_number,
  p.score,
  p.rating,
  coalesce(p.name, nullif(l.name, '')) AS name,  -- a stranger's text: from the source, else the hooklist
  p.source_status,                               -- exact, partial, none or unavailable
  nullif('0x' || lower(hex(p.deployer)), '0x') AS deployer, -- of the implementation, if Sourcify knows
  nullif('0x' || lower(hex(p.owner)), '0x') AS owner,
  p.owner_kind,                                  -- key, contract or renounced
  nullif('0x' || lower(hex(p.admin)), '0x') AS admin, -- of the proxy or its beacon
  p.admin_kind,
  p.upgradeable,
  p.unresolved AS unresolved_delegatecall,
  nullif('0x' || lower(hex(p.family)), '0x') AS family,
  p.measured_block,                              -- NULL, as are the next three, when not measured
  p.take_bps,
  p.gap_bps AS execution_gap_bps,
  p.sell_blocked,
  p.fee_min,                                     -- millionths, in 30 days of its 50 busiest pools
  p.fee_max,
  l.address IS NOT NULL AS listed,               -- in Uniswap's hooklist
  nullif(l.audit_url, '') AS audit_url,
  h.flags >> 13 & 1 AS before_initialize,
  h.flags >> 12 & 1 AS after_initialize,
  h.flags >> 11 & 1 AS before_add_liquidity,
  h.flags >> 10 & 1 AS after_add_liquidity,
  h.flags >> 9 & 1 AS before_remove_liquidity,
  h.flags >> 8 & 1 AS after_remove_liquidity,
  h.flags >> 7 & 1 AS before_swap,
  h.flags >> 6 & 1 AS after_swap,
  h.flags >> 5 & 1 AS before_donate,
  h.flags >> 4 & 1 AS after_donate,
  h.flags >> 3 & 1 AS before_swap_return_delta,
  h.flags >> 2 & 1 AS after_swap_return_delta,
  h.flags >> 1 & 1 AS after_add_liquidity_return_delta,
  h.flags & 1 AS after_remove_liquidity_return_delta,
  p.cost_bps,                                    -- the take and the LP fee together, in its typical pool
  p.owner_max_take_bps,                          -- the highest take that a controller can set
  p.withdrawal_blocked
FROM passports p
JOIN hooks h ON h.address = p.address
LEFT JOIN listings l ON l.address = p.address;

CREATE VIEW v_passport_rules AS
SELECT '0x' || lower(hex(address)) AS hook, rule, level, title, detail, weight, block AS block_number
FROM passport_rules;

-- The busiest tokens, as a simulated purchase and sale found them.
CREATE VIEW v_token_passports AS
SELECT
  address AS token,
  document ->> '$.symbol' AS symbol,                  -- a stranger's text
  document ->> '$.blockNumber' AS block_number,
  time,
  document ->> '$.risk.score' AS score,
  document ->> '$.risk.rating' AS rating,
  document ->> '$.sellable' AS sellable,              -- NULL: it could not be tested
  document ->> '$.buyTaxBps' AS buy_tax_bps,
  document ->> '$.sellTaxBps' AS sell_tax_bps,
  document ->> '$.roundTripBps' AS round_trip_bps,    -- taxes and fees, gas apart
  document ->> '$.cooldownSeconds' AS cooldown_seconds,
  document ->> '$.depth[0].usd' AS depth_5pct_usd,    -- can be sold within 5% of the price
  document ->> '$.depth[1].usd' AS depth_25pct_usd,
  (SELECT group_concat(value ->> 'power') FROM json_each(document, '$.powers')) AS powers,
  document ->> '$.impostor' AS impostor,
  document ->> '$.activity.firstTime' AS first_time,  -- of its first pool
  document ->> '$.activity.buys24h' AS buys_24h,
  document ->> '$.activity.sells24h' AS sells_24h,
  document ->> '$.summary' AS summary,
  document AS passport                                -- all of it, as JSON
FROM token_passports;

CREATE VIEW v_probes AS
SELECT
  '0x' || lower(hex(address)) AS hook,
  block AS block_number,
  time,
  outcome,                                       -- clean, failed or inconclusive
  nullif(detail, '') AS detail,
  nullif('0x' || lower(hex(pool_id)), '0x') AS pool_id, -- the pool that detail is about
  pools,                                         -- how many traded
  take_bps,
  gap_bps AS execution_gap_bps,
  sell_blocked,
  needs_hook_data,
  dynamic_fee_bps,
  nullif(swap_gas, 0) AS swap_gas,
  nullif(causes, '') AS causes,                  -- the inputs that a failure depends on
  nullif(not_measured, '') AS not_measured
FROM probes;

CREATE VIEW v_fills AS
SELECT
  block AS block_number,
  log_index,
  '0x' || lower(hex(tx_hash)) AS tx_hash,
  pool_id,
  nullif('0x' || lower(hex(hook)), '0x') AS hook,
  '0x' || lower(hex(account)) AS account,        -- the transaction's sender
  CAST(round(take * 10000) AS INTEGER) AS take_bps, -- NULL where the hook filled the swap itself
  take_usd,                                      -- NULL then too, and when unpriced
  gap_bps,                                       -- how much worse than quoted; NULL when inconclusive
  verdict,                                       -- as_quoted, worse or inconclusive
  nullif(detail, '') AS detail,
  time
FROM valued_fills
WHERE made_by IS NULL;

CREATE VIEW v_pool_verdicts AS
SELECT
  pool_id,
  '0x' || lower(hex(hook)) AS hook,
  block AS block_number,
  verdict,                                       -- clean, restricted, cheats or unknown
  take_bps,                                      -- NULL, as is the next, when not measured
  lp_fee_bps,
  nullif(detail, '') AS detail,
  time
FROM pool_verdicts;

CREATE VIEW v_families AS
SELECT
  '0x' || lower(hex(family)) AS family,          -- the same code, apart from constants and metadata
  min(name) AS name,
  count(*) AS hooks,
  min(score) AS min_score,
  max(score) AS max_score,
  count(*) FILTER (WHERE gap_bps > 0 OR sell_blocked) AS failed_hooks
FROM passports
WHERE family IS NOT NULL
GROUP BY passports.family;

CREATE VIEW v_hours AS
SELECT
  hour,                                          -- Unix time / 3600, for each hour that had a swap
  (SELECT count(*) FROM swaps WHERE hour = h.hour) AS kept_swaps,
  iif(dirty, NULL, revision) AS revision,        -- changes with the hour's swaps or their values; NULL while it does
  (SELECT count(*) FROM v3_swaps WHERE hour = h.hour) AS kept_v3_swaps
FROM hours h;

CREATE VIEW v_coverage AS
SELECT stream, from_block, to_block              -- v3_pools, v4_pools, swaps, rollups, v3_swaps, v3_rollups or provisional
FROM coverage
WHERE stream != 'swap_prices';

CREATE VIEW v_status AS
SELECT chain_id, pool_manager, start_block, head_block, head_time, pools, swaps,
  nullif(history, 0) AS history_seconds,         -- NULL: all swaps are kept
  history_block,
  v3_swaps                                       -- swaps counts those of v4
FROM meta;

--------------------------------------------------------------------------------
-- Mainnet's proportions, so that a query for one pool skips through the hours
-- of an index and does not read the whole table, with no ANALYZE needed.

ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
  ('swaps', 'swaps', '4000000 4 1'),
  ('swaps', 'swaps_by_pool', '4000000 80000 16'),
  ('v3_swaps', 'v3_swaps', '3000000 3 1'),
  ('v3_swaps', 'v3_swaps_by_pool', '3000000 60000 40'),
  ('pool_hours', 'pool_hours', '1000000 5000 1'),
  ('pool_earnings', 'pool_earnings', '1000000 5000 1'),
  ('pool_earnings', 'pool_earnings_by_pool', '1000000 5'),
  ('hook_hours', 'hook_hours', '60000 300 1'),
  ('hooks', NULL, '5000'),
  ('hours', NULL, '200');
