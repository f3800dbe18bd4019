package trust

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/hookline/hookline/internal/index"
)

// Work is a kind of recurring work on a hook.
type Work uint8

// The kinds of work. A new hook is due for a probe alone.
const (
	ProbeWork  Work = iota // read its code, probe it and write its passport
	CheckWork              // compare its code with its pin
	SourceWork             // ask the source services about it
)

// Due says when a hook is next due for some work.
type Due struct {
	Work Work
	// At is a chain time. Zero means before all routine work.
	At uint64
	// Retry makes a probe or a source look-up due at the next ResumeWork at the latest.
	Retry bool
	// TrustAge, if not 0, makes a probe due no later than when the hook's first
	// pool is this many seconds old, also if the pool's age is learnt afterwards.
	TrustAge uint64
	// ProbeBy, if not 0, lets a check bring the next probe forward to this chain time.
	ProbeBy uint64
}

// Reschedule moves due times and changes nothing else.
func (s Index) Reschedule(ctx context.Context, next map[common.Address]Due) error {
	return s.file().Update(ctx, "schedule work on hooks", func(t *index.Txn) {
		for hook, due := range next {
			schedule(t, hook, due)
		}
	})
}

// ConfirmPins notes that the code of these pins was as last seen at a block.
func (s Index) ConfirmPins(ctx context.Context, block uint64, addresses []common.Address) error {
	return s.file().Update(ctx, "confirm pins", func(t *index.Txn) {
		t.Exec(`UPDATE pins SET checked_block = ? WHERE address IN (SELECT unhex(substr(value, 3)) FROM json_each(?))`, block, index.JSONList(addresses))
	})
}

// ResumeWork is for an indexer that starts. Every pin is due for a comparison,
// work that failed is due again, and young hooks wait for this trust age.
func (s Index) ResumeWork(ctx context.Context, trustAge uint64) error {
	return s.file().Update(ctx, "schedule work on hooks", func(t *index.Txn) {
		t.Exec(`UPDATE schedule SET watch_due = 0 WHERE address IN (SELECT address FROM pins)`)
		t.Exec(`UPDATE pool_verdicts SET check_due = 0 WHERE check_due IS NOT NULL`)
		t.Exec(`UPDATE schedule SET probe_due = 0 WHERE probe_retry`)
		t.Exec(`UPDATE schedule SET source_due = 0 WHERE source_retry`)
		t.Exec(`UPDATE schedule SET trust_age = ?1, probe_due = iif(?1 = 0, 0, probe_due) WHERE trust_age IS NOT NULL`, trustAge)
		t.Exec(probeWhenOldEnough)
	})
}

// probeWhenOldEnough does what the trigger hook_dated does, from the schedule's side.
const probeWhenOldEnough = `
	UPDATE schedule SET probe_due = min(probe_due,
		coalesce(h.first_time + trust_age, probe_due), coalesce(h.older_than + trust_age, probe_due))
	FROM hooks h WHERE h.address = schedule.address AND trust_age IS NOT NULL`

func schedule(t *index.Txn, hook common.Address, d Due) {
	switch d.Work {
	case ProbeWork:
		t.Exec(`UPDATE schedule SET probe_due = ?, probe_retry = ?, trust_age = nullif(?, 0) WHERE address = ?`, d.At, d.Retry, d.TrustAge, hook.Bytes())
		t.Exec(probeWhenOldEnough+` AND schedule.address = ?`, hook.Bytes())
	case CheckWork:
		t.Exec(`UPDATE schedule SET watch_due = ?1, probe_due = iif(?2, min(probe_due, ?2), probe_due) WHERE address = ?3`, d.At, d.ProbeBy, hook.Bytes())
	case SourceWork:
		t.Exec(`UPDATE schedule SET source_due = ?, source_retry = ? WHERE address = ?`, d.At, d.Retry, hook.Bytes())
	}
}
