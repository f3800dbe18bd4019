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
  not_measured    TEXT NOT NULL
) STRICT;
CREATE INDEX probes_by_address ON probes (address, time);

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
  fee_max        INTEGER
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

-- The backfill may show that a hook is older than it seemed.
CREATE TRIGGER hook_dated AFTER UPDATE OF first_time, older_than ON hooks BEGIN
  UPDATE schedule SET probe_due = min(probe_due,
    coalesce(new.first_time + trust_age, probe_due), coalesce(new.older_than + trust_age, probe_due))
  WHERE address = new.address AND trust_age IS NOT NULL;
END;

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
  h.flags & 1 AS after_remove_liquidity_return_delta
FROM passports p
JOIN hooks h ON h.address = p.address
LEFT JOIN listings l ON l.address = p.address;

CREATE VIEW v_passport_rules AS
SELECT '0x' || lower(hex(address)) AS hook, rule, level, title, detail, weight, block AS block_number
FROM passport_rules;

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
