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

CREATE INDEX pin_events_by_implementation ON pin_events (implementation) WHERE implementation IS NOT NULL;

ALTER TABLE probes ADD COLUMN shared INTEGER NOT NULL DEFAULT 0;
ALTER TABLE probes ADD COLUMN findings TEXT;

ALTER TABLE passports ADD COLUMN cost_bps INTEGER;
ALTER TABLE passports ADD COLUMN owner_max_take_bps INTEGER;
ALTER TABLE passports ADD COLUMN withdrawal_blocked INTEGER;

-- Every hook is probed again, which widens its pin and judges its failures anew.
UPDATE schedule SET probe_due = min(probe_due, (SELECT head_time FROM meta));
